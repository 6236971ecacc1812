variable "script" {}

# expect: fail
resource "huaweicloud_compute_instance" "assignment" {
  name      = "assignment"
  user_data = "#!/bin/sh\nexport DB_PASSWORD=Example-Pass-1\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "encoded" {
  name      = "encoded"
  user_data = base64encode("#!/bin/sh\necho 'root:Example-Pass-2' | chpasswd\n")
}

# expect: fail
resource "huaweicloud_compute_instance" "cloud_init" {
  name      = "cloud-init"
  user_data = "#cloud-config\nchpasswd:\n  list: |\n    root:Example-Pass-3\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "in_address" {
  name      = "in-address"
  user_data = "git clone https://deploy:Example-Pass-4@git.example.com/app"
}

# expect: fail
resource "huaweicloud_bms_instance" "private_key" {
  name      = "private-key"
  user_data = "-----BEGIN PRIVATE KEY-----\nexample\n-----END PRIVATE KEY-----"
}

# expect: fail
resource "huaweicloud_as_configuration" "access_key" {
  scaling_configuration_name = "access-key"
  instance_config {
    user_data = "export HW_SECRET_KEY=exampleexampleexampleexample"
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "compressed" {
  name      = "compressed"
  user_data = base64gzip("echo hello")
}

resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_compute_instance" "no_secret" {
  name      = "no-secret"
  user_data = <<-EOT
    #cloud-config
    ssh_pwauth: false
    lock_passwd: false
    passwd: $6$salt$hash
    runcmd:
      - DB_PASSWORD=$(fetch-secret db)
      - echo "root:$PASSWORD" | chpasswd
      - echo 'PasswordAuthentication no' >> /etc/ssh/sshd_config
      - app --password-file=/run/secret --token=$TOKEN --url http://localhost:8080/@me
  EOT
}

resource "huaweicloud_compute_instance" "encoded_no_secret" {
  name      = "encoded-no-secret"
  user_data = base64encode("yum install -y nginx")
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name      = "undecided"
  user_data = var.script
}

# expect: fail
resource "huaweicloud_cce_node_pool" "script" {
  extend_params {
    postinstall = "export DB_PASSWORD=dummy-Passw0rd"
  }
}

# expect: fail
resource "huaweicloud_compute_template" "script" {
  template_data {
    os_profile {
      user_data = "export DB_PASSWORD=dummy-Passw0rd"
    }
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "list_stripped" {
  user_data = "#cloud-config\nchpasswd:\n  list: |-\n    root:dummy-Passw0rd\n  expire: false\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_encoded" {
  user_data = "#cloud-config\n${yamlencode({ chpasswd = { list = "root:dummy-Passw0rd", expire = false } })}"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_encoded_items" {
  user_data = yamlencode({ chpasswd = { list = ["root:dummy-Passw0rd"] } })
}

# expect: fail
resource "huaweicloud_compute_instance" "list_in_json" {
  user_data = jsonencode({ chpasswd = { expire = false, list = ["root:dummy-Passw0rd"] } })
}

# expect: fail
resource "huaweicloud_compute_instance" "list_in_flow" {
  user_data = "chpasswd: { list: [root:dummy-Passw0rd], expire: false }"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_later_entry" {
  user_data = "chpasswd:\n  # users\n  list: >\n    a:RANDOM\n\n    b.c:dummy-Passw0rd\n"
}

resource "huaweicloud_compute_instance" "list_random" {
  user_data = "chpasswd:\n  list: |-\n    root:RANDOM\n    a:$6$salt$hash\nruncmd:\n  - chown root:root /a\n"
}

resource "huaweicloud_compute_instance" "setting_with_comment" {
  user_data = "users:\n- name: a\n  lock_passwd: false # keep it\n- { name: b, lock_passwd: true, shell: sh }\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "setting_then_password" {
  user_data = "lock_passwd: false # password=dummy-Passw0rd"
}

resource "huaweicloud_compute_instance" "sudoers" {
  user_data = "printf 'a ALL=(ALL) NOPASSWD:ALL\\n' > /etc/sudoers.d/a\necho 'b ALL=NOPASSWD:SETENV:/bin/ls'"
}

resource "random_id" "drawn" {}

# expect: fail
resource "huaweicloud_compute_instance" "random_id_as_password" {
  user_data = "DB_PASSWORD=${random_id.drawn.id}"
}

resource "huaweicloud_compute_instance" "random_id_as_name" {
  user_data = "HOST=web-${random_id.drawn.id}"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_apostrophe" {
  user_data = "chpasswd:\n  list: |\n    root:du'mmy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_quote" {
  user_data = "chpasswd:\n  list: |\n    root:\"dummy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_slash" {
  user_data = "chpasswd:\n  list: |\n    root:/dummy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_bracket" {
  user_data = "chpasswd:\n  list: |\n    root:(dummy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_backslash" {
  user_data = "chpasswd:\n  list: |\n    root:d\\nummy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "list_apostrophe_in_json" {
  user_data = jsonencode({ chpasswd = { list = ["root:du'mmy-Passw0rd"] } })
}

resource "huaweicloud_compute_instance" "list_random_in_json" {
  user_data = jsonencode({ chpasswd = { list = ["root:R", "a:R"], see = "https://example.com" } })
}

# expect: fail
resource "huaweicloud_compute_instance" "like_sudoers" {
  user_data = "echo PASSWD:ALL-dummy-Passw0rd"
}

variable "root_password" { default = "%Example-Pass-6" }
variable "unused_password" {}
variable "ssh_private_key" { default = "/etc/ssh/deploy" }

# expect: fail
resource "huaweicloud_compute_instance" "escaped" {
  user_data = "#cloud-config\n${yamlencode({ write_files = [{ content = "DB_PASSWORD=\"Example-Pass-5\"" }] })}"
}

# expect: fail
resource "huaweicloud_compute_instance" "nested_json" {
  user_data = yamlencode({ content = jsonencode({ password = "Example-Pass-5" }) })
}

# expect: fail
resource "huaweicloud_compute_instance" "no_user" {
  user_data = "export REDIS_URL=redis://:Example-Pass-5@10.0.0.5:6379/0"
}

# expect: fail
resource "huaweicloud_compute_instance" "mysql" {
  user_data = "mysql -uroot -pExample-Pass-5 < init.sql"
}

# expect: fail
resource "huaweicloud_compute_instance" "option" {
  user_data = "docker login -u ci --password Example-Pass-5"
}

# expect: fail
resource "huaweicloud_compute_instance" "sshpass" {
  user_data = "sshpass -p Example-Pass-5 ssh db"
}

# expect: fail
resource "huaweicloud_compute_instance" "redis" {
  user_data = "redis-cli -h cache -a Example-Pass-5 ping"
}

# expect: fail
resource "huaweicloud_compute_instance" "curl" {
  user_data = "curl -u ci:Example-Pass-5 https://repo.example.com"
}

# expect: fail
resource "huaweicloud_compute_instance" "here_string" {
  user_data = "chpasswd <<< 'root:Example-Pass-5'"
}

# expect: fail
resource "huaweicloud_compute_instance" "windows" {
  user_data = "net user Administrator Example-Pass-5"
}

# expect: fail
resource "huaweicloud_compute_instance" "sql" {
  user_data = "psql -c \"ALTER USER app WITH PASSWORD 'Example-Pass-5'\""
}

# expect: fail
resource "huaweicloud_compute_instance" "bearer" {
  user_data = "curl -H 'Authorization: Bearer Example-Pass-5-Example-Pass' https://api.example.com"
}

# expect: fail
resource "huaweicloud_compute_instance" "obsfs" {
  user_data = "echo EXAMPLEEXAMPLEEXAMPL:exampleexampleexampleexampleexampleexamp > /etc/passwd-obsfs"
}

# expect: fail
resource "huaweicloud_compute_instance" "obsutil" {
  user_data = "obsutil config -i=$AK -k=ExamplePass5ExamplePass5"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_text" {
  user_data = "setup ${var.root_password}"
}

resource "huaweicloud_compute_instance" "commands_without_secrets" {
  user_data = <<-EOT
    echo "DB_PASSWORD=\"$PASSWORD\" lock_passwd: \"false\"" >> /etc/app.env
    echo "DB_PASSWORD=\$PASSWORD"
    mysql -uroot -p"$PASSWORD" -P3306; mkdir -pv /data
    docker run --name mysql -p3306:3306 mysql
    docker login --password-stdin; psql --password --host db
    curl -u "ci:$TOKEN" -H "Authorization: Bearer $TOKEN" https://repo.example.com
    net user Administrator /active:yes
    ssh -i ${var.ssh_private_key} db
  EOT
}

# expect: fail
resource "huaweicloud_compute_instance" "token_with_symbols" {
  user_data = "export JWT_SECRET='Example!Pass-7-Example'"
}

# expect: fail
resource "huaweicloud_compute_instance" "encoded_file" {
  user_data = "write_files:\n- encoding: b64\n  content: ${base64encode("DB_PASSWORD=Example-Pass-7")}\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "password_first" {
  user_data = "mysql -h db -pExample-Pass-8 -u root"
}

# expect: fail
resource "huaweicloud_compute_instance" "continued" {
  user_data = "mysql -u root \\\n  -pExample-Pass-8 < init.sql"
}

# expect: fail
resource "huaweicloud_compute_instance" "passphrase" {
  user_data = "export GPG_PASSPHRASE=Example-Pass-8"
}

# expect: fail
resource "huaweicloud_compute_instance" "numbered" {
  user_data = "export DB_PASSWORD1=Example-Pass-8"
}

# expect: fail
resource "huaweicloud_compute_instance" "other_key" {
  user_data = "ENCRYPTION_KEY=Example9Example9Example9"
}

# expect: fail
resource "huaweicloud_compute_instance" "numbered_token" {
  user_data = "TOKEN_1=Example9Example9Example9"
}

# expect: fail
resource "huaweicloud_compute_instance" "short_name" {
  user_data = "DBPASS=Example-Pass-9"
}

# expect: fail
resource "huaweicloud_compute_instance" "staged" {
  user_data = "DB_PASSWORD_PROD=Example-Pass-9"
}

# expect: fail
resource "huaweicloud_compute_instance" "any_character" {
  user_data = "JWT_SECRET='k9$Example&Example9'"
}

# expect: fail
resource "huaweicloud_compute_instance" "full_path" {
  user_data = "echo 'root:Example-Pass-9' | /usr/sbin/chpasswd"
}

# expect: fail
resource "huaweicloud_compute_instance" "plain_yaml" {
  user_data = "db:\n  password: changeme\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "plain_ini" {
  user_data = "password = Example-Pass-9"
}

resource "huaweicloud_compute_instance" "fetches_its_secrets" {
  user_data = <<-EOT
    # Fetch the database password: never write it here
    sed -i "s/^password=.*/password=$PW/" /etc/app.conf
    echo "Failed to fetch password: aborting" >&2
    password = os.environ['DB_PASSWORD']
    token = response.headers["X-Subject-Token"]
    secret = settings.application_secret
    $password = Get-Secret -Name db
    passwd: files sss
    docker run --name mysql -u 1000 -p3306:3306 mysql
    export CREDENTIALS=config/app-credentials.json
    export ENCRYPTION_KEY=0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f
  EOT
}

# expect: fail
resource "huaweicloud_cce_node" "extended" {
  extend_param = { "alpha.cce/preInstall" = base64encode("export DB_PASSWORD=Example-Pass-1") }
}

# expect: fail
resource "huaweicloud_cce_node_pool" "extended" {
  extend_param = { "alpha.cce/postInstall" = "export DB_PASSWORD=Example-Pass-1" }
}

resource "random_id" "extended" {}

# expect: fail
resource "huaweicloud_cce_node_pool" "extended_random" {
  extend_param = { "alpha.cce/postInstall" = "export DB_PASSWORD=${random_id.extended.id}" }
}

resource "huaweicloud_cce_node_pool" "extended_harmless" {
  extend_param = { "alpha.cce/postInstall" = "echo ready", maxPods = 16 }
}

# expect: fail
resource "huaweicloud_compute_instance" "email_in_address" {
  user_data = "git clone https://me%40example.com:dummy-Passw0rd@git.example.com/a.git"
}

# expect: fail
resource "huaweicloud_compute_instance" "registry_login" {
  user_data = "docker login -u region@name -p dummy-Passw0rd swr.example.com"
}

# expect: fail
resource "huaweicloud_compute_instance" "redis_setting" {
  user_data = "echo 'requirepass dummy-Passw0rd' >> /etc/redis.conf"
}

# expect: fail
resource "huaweicloud_compute_instance" "block_scalar" {
  user_data = "#cloud-config\npassword: >-\n  dummy-Passw0rd\n"
}

# expect: fail
resource "huaweicloud_compute_instance" "here_document" {
  user_data = "chpasswd <<EOF\nroot:dummy-Passw0rd\nEOF\n"
}

resource "huaweicloud_compute_instance" "registry_login_from_the_shell" {
  user_data = "docker login -u name -p $KEY swr.example.com && docker run -p 8080 app"
}

# expect: fail
resource "huaweicloud_compute_instance" "odbc" {
  user_data = "CONN='Server=db;Uid=sa;Pwd=dummy-Passw0rd;'"
}

# expect: fail
resource "huaweicloud_compute_instance" "camel_case" {
  user_data = "adminPwd=dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_compute_instance" "bare_pass" {
  user_data = "smtp:\n  pass: dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_compute_instance" "go_dsn" {
  user_data = "DSN='root:dummy-Passw0rd@tcp(10.0.0.1:3306)/db'"
}

resource "huaweicloud_compute_instance" "working_folder" {
  user_data = "pwd=$(pwd)\nPWD=somewhere\nproxyPass: http://backend\n$pwd = Get-Location"
}

# expect: fail
resource "huaweicloud_compute_instance" "continued_login" {
  user_data = "docker login \\\n  -u me \\\n  -p dummy-Passw0rd swr.example.com"
}

# expect: fail
resource "huaweicloud_compute_instance" "separator_in_quotes" {
  user_data = "curl 'https://a.example/x?a=1&b=2' -u admin:dummy-Passw0rd"
}

resource "huaweicloud_compute_instance" "next_command" {
  user_data = "docker login \\\n  -u me swr.example.com\ndocker run -p port app"
}

# expect: fail
resource "huaweicloud_compute_instance" "continued_key" {
  user_data = "obsutil config \\\n  -k=dummyExampleSecretKey"
}

# expect: fail
resource "huaweicloud_compute_instance" "php_constant" {
  user_data = "define('DB_PASSWORD', 'Dummy9Word');"
}

# expect: fail
resource "huaweicloud_compute_instance" "hash_rocket" {
  user_data = "'password' => 'Dummy9Word',"
}

# expect: fail
resource "huaweicloud_compute_instance" "xml_element" {
  user_data = "<password>Dummy9Word</password>"
}

# expect: fail
resource "huaweicloud_compute_instance" "xml_property" {
  user_data = "<property name=\"db.password\" value=\"Dummy9Word\"/>"
}

# expect: fail
resource "huaweicloud_compute_instance" "words_after_name" {
  user_data = "export DB_PASSWORD_RO=Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "short_secret" {
  user_data = "export JWT_SECRET=Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "abbreviated" {
  user_data = "rootpw Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "named_option" {
  user_data = "wp core install --admin_password Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "store_option" {
  user_data = "keytool -list -storepass Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "mysqladmin" {
  user_data = "mysqladmin -u root password 'Dummy9Word'"
}

# expect: fail
resource "huaweicloud_compute_instance" "netrc" {
  user_data = "machine git.example.com login ci password Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "debconf" {
  user_data = "echo 'mysql-server mysql-server/root_password password Dummy9Word' | debconf-set-selections"
}

# expect: fail
resource "huaweicloud_compute_instance" "windows_variable" {
  user_data = "setx DB_PASSWORD Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "sql_function" {
  user_data = "SET PASSWORD FOR root = PASSWORD('Dummy9Word');"
}

# expect: fail
resource "huaweicloud_compute_instance" "sql_role" {
  user_data = "ALTER ROLE app PASSWORD 'Dummy9Word';"
}

# expect: fail
resource "huaweicloud_compute_instance" "openssl" {
  user_data = "openssl pkcs12 -export -passout pass:Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "sqlcmd" {
  user_data = "sqlcmd -S db -U sa -P Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "mongosh" {
  user_data = "mongosh -u admin -p Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "gsql" {
  user_data = "gsql -d postgres -U root -W Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "ldap" {
  user_data = "ldapadd -x -D cn=admin -w Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "helm" {
  user_data = "helm registry login swr.example.com \\\n  -p Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "sshpass_joined" {
  user_data = "sshpass -pDummy9Word ssh db"
}

# expect: fail
resource "huaweicloud_compute_instance" "piped" {
  user_data = "echo 'Dummy9Word' | docker login -u ci --password-stdin"
}

# expect: fail
resource "huaweicloud_compute_instance" "typed_twice" {
  user_data = "printf 'Dummy9Word\\nDummy9Word\\n' | passwd root"
}

# expect: fail
resource "huaweicloud_compute_instance" "htpasswd" {
  user_data = "htpasswd -bc /etc/nginx/users admin Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "rabbitmq" {
  user_data = "rabbitmqctl add_user app Dummy9Word"
}

# expect: fail
resource "huaweicloud_compute_instance" "argument_list" {
  user_data = "runcmd:\n- [\"app\", \"--password\", \"Dummy9Word\"]"
}

# expect: fail
resource "huaweicloud_compute_instance" "in_json" {
  user_data = "{\"runcmd\": [[\"app\", \"--password\", \"Dummy9Word\"]]}"
}

# expect: fail
resource "huaweicloud_compute_instance" "any_command" {
  user_data = "/opt/setup.sh admin Dummy9Word@1"
}

# expect: fail
resource "huaweicloud_compute_instance" "pgpass" {
  user_data = "echo 'db:5432:app:app:Dummy9Word!' > ~/.pgpass"
}

# expect: fail
resource "huaweicloud_compute_instance" "substituted" {
  user_data = "sed -i 's/CHANGE_ME/Dummy9Word#1/' app.conf"
}

# expect: fail
resource "huaweicloud_compute_instance" "token_option" {
  user_data = "kubeadm join 10.0.0.1:6443 --token dummy0.0123456789abcdef"
}

# expect: fail
resource "huaweicloud_compute_instance" "token_by_prefix" {
  user_data = "git clone https://ghp_Dummy9WordDummy9Word@git.example.com/a.git"
}

# expect: fail
resource "huaweicloud_compute_instance" "compressed_file" {
  user_data = "write_files:\n- encoding: gz+b64\n  content: H4sIAAAAAAAA"
}

resource "huaweicloud_compute_instance" "names_like_passwords" {
  user_data = <<-EOT
    : "$${DB_PASSWORD:?required}" "$${DB_PASSWORD:-$FALLBACK}"
    export CSMS_SECRET=prod-database-password
    imagePullSecret: registry-credentials
    DB_PASSWORD=$(hcloud csms ShowSecretVersion --secret_name=Prod01Database)
    fetch-secret Prod01Database | docker login -u cn-north-4@Dummy9Name --password-stdin
    export DB_PASSWORD_SECRET_NAME=Prod01Database TOKEN_ISSUER=Prod01Issuer
    password_hasher = PBKDF2PasswordHasher
    mkdir -p Build2024Out; sudo -u app cp -a Build2024Out /srv
    ssh Admin01@bastion; mail Ops2Team@example.com; npm i Chart2js@4.1.0
    date +%Y%m%dT%H%M%S.%3N; curl https://example.com/My%20File2 https://example.com/Guide2#Setup
    htpasswd -b /etc/nginx/users Admin01User "$PASSWORD"
    passwd -l Admin01User
    kubectl create secret generic app --from-file=App2Config.json
    app --token /run/secrets/application-token --secret application-database
    ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 Admin1@Laptop2
    echo "Hello from WebServer01!" > index.html
  EOT
}

# expect: fail
resource "huaweicloud_compute_instance" "user_is_an_email" {
  user_data = "export URL=smtp://me@example.com:dummy2024@mail"
}

# expect: fail
resource "huaweicloud_compute_instance" "abbreviated_name" {
  user_data = "export DB_PSW=dummy-word"
}

# expect: fail
resource "huaweicloud_compute_instance" "joined_name" {
  user_data = "export REDISPASS=dummy-word"
}

# expect: fail
resource "huaweicloud_compute_instance" "mysql_with_path" {
  user_data = "/usr/local/mysql/bin/mysql -pDummy9Word app < a.sql"
}

# expect: fail
resource "huaweicloud_compute_instance" "mysql_in_container" {
  user_data = "docker exec db mysql -pdummy2024 app"
}

# expect: fail
resource "huaweicloud_compute_instance" "mysql_user_last" {
  user_data = "timeout 9 mysqldump -pdummy-word -uroot app"
}

# expect: fail
resource "huaweicloud_compute_instance" "set_password" {
  user_data = "mysql -e \"SET PASSWORD FOR root = 'dummy-word'\""
}

# expect: fail
resource "huaweicloud_compute_instance" "redirected" {
  user_data = "htpasswd -nb admin Dummy9Word > users"
}

# expect: fail
resource "huaweicloud_compute_instance" "errors_redirected" {
  user_data = "rabbitmqctl add_user admin Dummy9Word 2>/dev/null"
}

# expect: fail
resource "huaweicloud_compute_instance" "commented" {
  user_data = "rabbitmqctl add_user admin Dummy9Word # first"
}

# expect: fail
resource "huaweicloud_compute_instance" "sudo_with_option" {
  user_data = "echo root:dummy-word | sudo -E chpasswd"
}

# expect: fail
resource "huaweicloud_compute_instance" "chpasswd_in_container" {
  user_data = "echo root:dummy-word | docker exec -i app chpasswd"
}

# expect: fail
resource "huaweicloud_compute_instance" "passwd_as_root" {
  user_data = "echo dummy-word | sudo -u root passwd --stdin app"
}

# expect: fail
resource "huaweicloud_compute_instance" "chpasswd_with_option" {
  user_data = "chpasswd -c SHA512 <<< root:dummy-word"
}

# expect: fail
resource "huaweicloud_compute_instance" "login_after_option" {
  user_data = "docker --config /etc/ci login -p dummy-word"
}

# expect: fail
resource "huaweicloud_compute_instance" "verbose_sshpass" {
  user_data = "sshpass -v -p dummy-word ssh db"
}

# expect: fail
resource "huaweicloud_compute_instance" "beside_a_file" {
  user_data = "kubectl create secret generic a --from-file=a=./a --from-literal=password=dummy-word"
}

resource "huaweicloud_compute_instance" "like_commands" {
  user_data = <<-EOT
    kubectl create secret generic app --from-file=password=./pw --from-file=db_password=files/db
    echo "password: required" >> /etc/app.conf
    DB_PASSWORD=../secrets/db
    find /var/lib/mysql -perm 600 -user mysql
    docker run --name mysql -p3306:3306 -u 999 mysql
    docker exec db mysql -p"$PASSWORD" -uroot
    echo app | sudo tee -a /etc/passwd
    htpasswd -nb Admin01User "$PASSWORD" > users
  EOT
}

variable "odd_password" { default = "it's \"a\" <b>&c" }

# expect: fail
resource "huaweicloud_compute_instance" "variable_in_base64" {
  user_data = "echo ${base64encode(var.odd_password)} | base64 -d"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_at_second_offset" {
  user_data = "run /${base64encode("a${var.odd_password}b")}"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_at_third_offset" {
  user_data = "run ${base64encode("ab${var.odd_password}")}"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_encoded_twice" {
  user_data = "run ${base64encode("echo ${base64encode(var.odd_password)}")}"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_in_json" {
  user_data = jsonencode({ runcmd = [["run", var.odd_password]] })
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_in_yaml" {
  user_data = yamlencode({ runcmd = [["run", var.odd_password]] })
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_in_encoded_json" {
  user_data = "run ${base64encode(jsonencode([var.odd_password]))}"
}

# expect: fail
resource "huaweicloud_compute_instance" "variable_in_url" {
  user_data = "curl example.com/?a=${urlencode(var.odd_password)}"
}

variable "db" {
  sensitive = true
  default   = { host = "Primary01", user = "Admin2024", stage = "staging01", password = "member-word" }
}

variable "passwords" { default = { prod = "mapped-word" } }
variable "apps" { default = [{ name = "Shop2024Web", login = { token = "nested-word" } }] }

variable "logins" {
  sensitive = true
  default   = ["Listed9Word"]
}

variable "unused_object" {
  type      = object({ password = string })
  sensitive = true
}

# expect: fail
resource "huaweicloud_compute_instance" "member" {
  user_data = "run ${var.db.password}"
}

# expect: fail
resource "huaweicloud_compute_instance" "entry" {
  user_data = "run ${var.passwords["prod"]}"
}

# expect: fail
resource "huaweicloud_compute_instance" "nested_member" {
  user_data = "run ${var.apps[0].login.token}"
}

# expect: fail
resource "huaweicloud_compute_instance" "item" {
  user_data = "run ${var.logins[0]}"
}

resource "huaweicloud_compute_instance" "beside_a_member" {
  user_data = "run ${var.db.host} ${var.db.user} ${var.db.stage} ${var.apps[0].name}"
}
