import base64
import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest

from policy_gate.model.stack import MASK, Entity
from policy_gate.source import SourceFile
from policy_gate.terraform.secrets.masking import Secrets, is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets
from tests.support.stacks import valid_stack

KEY = """-----BEGIN RSA PRIVATE KEY-----
MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo
q8zXw==
-----END RSA PRIVATE KEY-----
"""


def b64(text):
    return base64.b64encode(text.encode()).decode()


def resource(**values):
    return Entity("resources", "a.b", "a", "b", "", values)


def knowing(*secrets):
    return Secrets({"a.b": resource(passwords=list(secrets))})


@pytest.mark.parametrize(
    "name",
    [
        "password",
        "db_password",
        "DB_PASSWORD",
        "dbPassword",
        "password_prod",
        "secret_key",
        "access_key",
        "security_token",
        "psk",
        "private_key",
        "admin_pass",
        "user_pwd",
        "client-secret",
        "apiKey",
        "secret_text",
        "tracing_sk",
        "aws_access_key_id",
        "passphrase",
        "passwords",
        "private_key_pem",
        "password2",
        "encrypted_user_data",
        "PGPASSWORD",
        "app_codes",
        *("DB_PW", "DB_PSW", "DB_PSWD", "REDISPASS", "REDIS_AUTH"),
    ],
)
def test_names_of_secrets(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "password_validity_period",
        "secret_name",
        "kms_key_id",
        "key",
        "key_pair",
        "key_name",
        "public_key",
        "pwd_reset",
        "secret_id",
        "minimum_password_length",
        "password_char_combination",
        "number_of_recent_passwords_disallowed",
        "private_key_file",
        "enable_password",
        "pass_through",
        *("bypass", "COMPASS", "AUTH", "REDIS_AUTH_URL"),
        "disk",
        "task",
        "tokenizer",
        "token_ttl",
        "access_type",
        "ssl_key_path",
        "密码说明",
    ],
)
def test_names_of_other_things(name):
    assert not is_secret_name(name)


def test_secrets_by_nature_join_the_sensitive_paths():
    entity = resource(
        psk=123456,
        token=False,
        db=[{"password": "a", "port": 1}],
        tags={"ApiKey": "b", "owner": "c"},
        env=[{"name": "DB_PASSWORD", "value": "d"}, {"name": "MODE", "value": "e"}],
        secret=[{"name": "f"}],
        description="password: see the vault",
    )
    Secrets({"a.b": entity})
    assert set(entity.sensitive) == {("psk",), ("db", 0, "password"), ("tags", "ApiKey"), ("env", 0, "value")}


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh\nexport DB_PASSWORD=Xk29-fq7\n",
        "#!/bin/sh\nmysql --password='Xk29-fq7' db\n",
        "#!/bin/sh\necho 'root:Xk29-fq7' | chpasswd\n",
        "#cloud-config\npassword: Xk29-fq7\n",
        "#cloud-config\nchpasswd:\n  list: |\n    root:Xk29-fq7\n",
        "#cloud-config\nchpasswd:\n  list: |\n    root:Lm41-zr8\n    admin:Xk29-fq7\n",
        "#!/bin/sh\nprintf 'root:Xk29-fq7' | chpasswd\n",
        "[db]\npassword:Xk29-fq7\n",
        "[db]\nreset_password : Xk29-fq7\n",
        '{"reset_token": "Xk29-fq7"}',
        '{"REQUIRE_PASS": "Xk29-fq7"}',
        "postgres://admin:Xk29-fq7@db.example.com/app",
        "smtp://me@example.com:Xk29-fq7@mail.example.com",
        "REDIS_AUTH:Xk29-fq7",
        '{"env": {"secretKey": "Xk29-fq7"}}',
        '{"url": "postgres://admin:Xk29-fq7@db"}',
    ],
)
@pytest.mark.parametrize("encode", [str, b64])
def test_credentials_within_a_text_are_secrets(text, encode):
    entity = resource(user_data=encode(text))
    assert Secrets({"a.b": entity}).mask("It holds Xk29-fq7.") == f"It holds {MASK}."
    assert entity.sensitive == [("user_data",)]


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh\nyum install -y nginx\nexport DB_PASSWORD=$(fetch-secret db)\n",
        '{"Statement": [{"Action": ["csms:secret:get", "iam:tokens:assume"], "Effect": "Allow"}]}',
        "ssh-rsa AAAAB3NzaC1yc2E admin@example.com",
        "amqp://app@one.example.com:5672,app@two.example.com:5672",
        "PasswordAuthentication no\nssh_pwauth: false",
    ],
)
def test_harmless_texts_stay_visible(text):
    entity = resource(user_data=text)
    Secrets({"a.b": entity})
    assert not entity.sensitive


SECRET = 'Straße"<密>\\ ${x}/9+Zq'


@pytest.mark.parametrize(
    "disguised",
    [
        SECRET,
        SECRET.upper(),
        SECRET.lower(),
        json.dumps(SECRET)[1:-1],
        json.dumps(SECRET, ensure_ascii=False)[1:-1],
        json.dumps(SECRET, ensure_ascii=False)[1:-1].replace("<", "\\u003c").replace(">", "\\u003e"),
        json.dumps(json.dumps(SECRET, ensure_ascii=False)[1:-1], ensure_ascii=False)[1:-1],
        quote(SECRET, safe=""),
        b64(SECRET),
    ],
)
def test_a_secret_is_masked_in_its_disguises(disguised):
    assert knowing(SECRET).mask(f'İ saw "{disguised}" here') == f'İ saw "{MASK}" here'


def test_a_secret_is_masked_in_yamls_single_quotes():
    assert knowing("@it's-a-secret").mask("password: '@it''s-a-secret'") == f"password: '{MASK}'"


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_a_secret_is_masked_within_longer_base64(before):
    encoded = b64(f"{before}correct-horse-battery and more")
    masked = knowing("correct-horse-battery").mask(encoded)
    assert len(masked.replace(MASK, "")) <= len(encoded) - 24


def test_one_line_of_a_long_secret_is_masked():
    secrets = Secrets({"a.b": resource(content=KEY)})
    assert secrets.mask(f"<{KEY.strip()}>") == f"<{MASK}>"
    assert secrets.mask("ends in q8zXw==") == f"ends in {MASK}"


def test_a_short_secret_does_not_shred_other_words():
    secrets = knowing("admin", "a", 22, "password")
    assert secrets.mask("admin_pass and password_length of an administrator: 2222") == (
        "admin_pass and password_length of an administrator: 2222"
    )
    assert (
        secrets.mask('密码admin, "a", port 22, x\\nadmin') == f'密码{MASK}, "{MASK}", port {MASK}, x\\n{MASK}'
    )


def test_overlapping_secrets_leave_nothing_of_either():
    assert knowing("alpha-beta-1", "beta-1-gamma").mask("x alpha-beta-1-gamma y") == f"x {MASK} y"


def test_masking_twice_changes_nothing():
    secrets = knowing("sensitive", "")
    assert secrets.mask(secrets.mask("a sensitive word")) == f"a {MASK} word"


def test_marked_values_and_secret_names_are_found_in_a_stack():
    stack = valid_stack("""
        variable "pin" {
          default   = { digits = 482913 }
          sensitive = true
        }
        variable "db_password" { default = "Xk29-fq7" }
        variable "region" { default = "cn-north-4" }
        output "api_token" { value = "tok-55aa" }
        resource "huaweicloud_vpn_connection" "c" { psk = "shared-77" }
    """)
    masked = stack.masker.mask("482913 Xk29-fq7 tok-55aa shared-77 cn-north-4")
    assert masked == f"{MASK} {MASK} {MASK} {MASK} cn-north-4"


def shown(text):
    name = "main.tf.json" if text.startswith(('{"variable', '{"resource')) else "a.tfvars"
    pin = Entity("variables", "var.pin", "", "pin", "", {"sensitive": True})
    for span in reversed(Secrets({"var.pin": pin}).secret_spans(SourceFile(name, text))):
        text = f"{text[: span.start]}*{text[span.end :]}"
    return text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('password = "a\\"b" # note\nname = "c"', 'password = "*" # note\nname = "c"'),
        ('x = { password = "a", name = "b" }', 'x = { password = "*", name = "b" }'),
        ('password = "a${f("}", "b")}c"\r\nname = 1', 'password = "*"\r\nname = 1'),
        ('password = "unclosed\nname = "c"', 'password = *\nname = "c"'),
        ("password = Unquoted#1 x\nname = 1", "password = *\nname = 1"),
        ("password = 'a,b)c'\nname = 1", "password = *\nname = 1"),
        ('password = "a"b,c"\nname = 1', 'password = "*"\nname = 1'),
        ('password: "a"\npassword "b"', 'password: "*"\npassword "*"'),
        ('password =\n  "a"\nname = 1', 'password =\n  "*"\nname = 1'),
        ("private_key = <<-EOT\n  a\n  b\n  EOT\nname = 1", "private_key = *\nname = 1"),
        ('pin = [\n  1, # ]\n  "]",\n]\nname = 1', "pin = *\nname = 1"),
        ('{"pin": 1234, "db_password": "a", "name": "b"}', '{"pin": *, "db_password": "*", "name": "b"}'),
        ('# secret_key = "old"', '# secret_key = "*"'),
        ('variable "db_password" { default = "a" }', 'variable "db_password" { default = "*" }'),
        (
            'variable "v" {\n default = 1\n sensitive = true\n}',
            'variable "v" {\n default = *\n sensitive = true\n}',
        ),
        (
            '{"variable": {"v": {"default": "a", "sensitive": true}, "w": {"default": "b"}}}',
            '{"variable": {"v": {"default": "*", "sensitive": true}, "w": {"default": "b"}}}',
        ),
        ('{"credentials": {"type": "a", "k": "b"}, "n": 1}', '{"credentials": *, "n": 1}'),
        ('x = sensitive("a")', 'x = sensitive("*")'),
        ('e = { name = "DB_PASSWORD", value = "a" }', 'e = { name = "DB_PASSWORD", value = "*" }'),
        ('e = { value = "a", name = "DB_PASSWORD" }', 'e = { value = "*", name = "DB_PASSWORD" }'),
        ('{"key": "TOKEN", "type": "t", "value": "a"}', '{"key": "TOKEN", "type": "t", "value": "*"}'),
        ('e = [{ value = "a" }, { name = "TOKEN" }]', 'e = [{ value = "a" }, { name = "TOKEN" }]'),
        ('url = "redis://:Xk29@host"', 'url = "*"'),
        ('c = { UserAgent = "a\\"b", SourceIp = "c" }', 'c = { UserAgent = "*", SourceIp = "c" }'),
        ('{"g:Referer": ["a", "?", "b"], "c": "d"}', '{"g:Referer": ["*", "?", "*"], "c": "d"}'),
        ('p = "{\\"sts:ExternalId\\": \\"a\\"}"', 'p = "{\\"sts:ExternalId\\": \\"*\\"}"'),
        ('acl = "a" # old password: Xk29-fq7\r\nb = 1 # c', 'acl = "a" # old password: *\r\nb = 1 # c'),
        ('acl = "a" // see redis://:Xk29@host', 'acl = "a" // see redis://:*@host'),
    ],
)
def test_secrets_are_hidden_in_source_text_that_need_not_parse(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "password = var.db_password",
        'password = random_password.p["a"].result',
        "password = null",
        "type = object({ password = optional(string) })",
        'x = var.password == "" ? 1 : 2',
        'password_validity_period = 90\nsecret_name = "a"\nkms_key_id = "b"',
        'resource "huaweicloud_csms_secret" "password" {\n  name = "a"\n}',
        '{"resource": {"huaweicloud_csms_secret": {"a": {"name": "b"}}}}',
        'description = "The password: at least 8 characters"',
        'variable "v" { default = "a" }',
    ],
)
def test_source_text_without_secrets_stays_whole(text):
    assert shown(text) == text


@pytest.mark.parametrize("key", ["Referer", "g:UserAgent", "sts:ExternalId"])
def test_a_conditions_shared_secret_is_masked_and_its_policy_stays_plain(key):
    entity = resource(policy=json.dumps({"Condition": {"StringLike": {key: ["Xk29-fq7*", "a.example.com"]}}}))
    assert Secrets({"a.b": entity}).mask("Xk29-fq7 a.example.com") == f"{MASK} a.example.com"
    assert not entity.sensitive


def test_a_known_secret_is_hidden_under_any_name():
    file = SourceFile("main.tf", 'locals { x = "Xk29-fq7" }')
    secrets = knowing()
    assert secrets.secret_spans(file) == []
    secrets.add(("Xk29-fq7",))
    assert [span.text for span in secrets.secret_spans(file)] == ["Xk29-fq7"]


@pytest.mark.parametrize("command", ["docker login \\\n -u me \\\n -p ", "mysql -uroot -e 'use a;' -p"])
def test_a_password_is_found_far_into_a_command(command):
    assert embedded_secrets(f"{command}dummy-word") == ["dummy-word"]


def test_each_form_in_the_test_of_the_rule_on_scripts_is_known():
    cases = Path(__file__).parents[3] / "policies" / "ecs" / "ecs_user_data_secret_test.tf"
    texts = re.findall(r'# expect: fail\n.*\n  user_data = (".*[Dd]ummy.*")\n', cases.read_text("utf-8"))
    assert len(texts) > 50
    for text in (json.loads(each) for each in texts if "${" not in each):
        assert any("ummy" in secret for secret in embedded_secrets(text)), text


@pytest.mark.parametrize("text", ["Dummy@123", "DB_PASSWORD_NAME=Prod01Database", "mkdir -p Build2024Out"])
def test_a_word_like_a_password_needs_a_place_for_one(text):
    assert embedded_secrets(text) == []


@pytest.mark.parametrize("spell", [json.dumps, quote, b64])
def test_an_encoded_secret_is_hidden_within_base64(spell):
    secret = 'Xk29 "fq7"-Example'
    assert MASK in knowing(secret).mask(b64(f"run {spell(secret)} now"))
