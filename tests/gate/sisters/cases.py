"""For the types of sister providers, a template that a rule fails and one that it passes.

A case names one sister's type, or one of Huawei's without its prefix. The latter runs on every type that is
mapped to it and has the case's arguments, so a new profile needs cases only for what it spells differently.

A pair is an argument's failing and passing value, where None leaves it out. `a__b` is `b` in a block `a`.
`beside` has the other resources of the template, on which the finding may be.
"""

import json
from typing import NamedTuple

OTC, FE = "opentelekomcloud", "flexibleengine"


class Ref(NamedTuple):
    type: str
    attribute: str = "id"


class Case(NamedTuple):
    type: str
    rule: str
    arguments: dict
    beside: dict


def case(of, rule, /, beside=None, **arguments):
    return Case(of, rule, arguments, beside or {})


def policy(**statement):
    return json.dumps({"Statement": [{"Effect": "Allow", **statement}]})


def link(type, attribute="id"):
    """The rule fails until the argument refers to that resource."""
    return ("another", Ref(type, attribute))


def exposing(type, attribute="id"):
    return (Ref(type, attribute), "another")


ON, OFF = (False, True), (True, False)  # by what passes
SET, UNSET = (None, "x"), ("x", None)
OPEN = ("0.0.0.0/0", "10.0.0.0/24")
RANGES = tuple([range] for range in OPEN)
SECRET = ("Hunter2-is-not-safe", "${var.given}")
KEY = ("-----BEGIN PRIVATE KEY-----\nMIIEvQ\n-----END PRIVATE KEY-----", "${var.given}")
SCRIPT = ("password=Hunter2-is-not-safe", "reboot")
PUBLIC = ("public-read", "private")
ANYONE = tuple(
    policy(Principal=who, Action=["GetObject"], Resource="b/*") for who in ("*", {"ID": "domain/1"})
)
SSH = {"direction": "ingress", "protocol": "tcp"}
SSH_ENTRY = {"action": "allow", "protocol": "tcp", "destination_port": "22"}
MYSQL = {"db__type": "MySQL"}
REDIS = {"engine": "Redis", "engine_version": "5.0"}

PARAMETERS = {"required_tags": ["owner"], "allowed_projects": ["ours"], "max_eip_bandwidth": 100}

_PASSWORDS = {
    "password": """cbh_ha_instance cbh_instance cce_node_attach css_cluster dcs_instance dds_database_user
        dds_instance dli_datasource_auth dms_instance dms_kafka_instance dms_kafka_user
        gaussdb_cassandra_instance gaussdb_influx_instance gaussdb_instance identity_user rds_mysql_account
        rds_pg_account rds_sqlserver_account servicestage_repo_password_authorization taurusdb_instance""",
    "admin_pass": "bms_instance compute_instance cse_microservice cse_microservice_instance",
    "account_password": "dcs_account",
    "data_nodes__admin_password": "ddm_schema",
    "data_source__password": "modelarts_dataset",
    "db__password": "rds_instance",
    "psk": "vpn_connection",
    "user_pwd": "dws_cluster dws_ext_data_source",
}
_TAGGED = """ces_resource_group dc_global_gateway dc_virtual_gateway dc_virtual_interface dis_stream
    dli_database dli_datasource_connection dli_flink_template dli_flinksql_job dli_package dli_queue
    dli_sql_job dns_ptrrecord dns_recordset_v2 dns_zone er_route_table er_vpc_attachment images_image_copy
    lts_host_access lts_host_group nat_gateway nat_private_gateway nat_private_transit_ip
    networking_secgroup smn_topic vpc vpc_subnet vpn_customer_gateway"""

_GENERAL = [
    case("provider", "provider-hardcoded-credentials", secret_key=SECRET),
    case("provider", "provider-insecure-tls", insecure=OFF),
    *(
        case(type, "hardcoded-password", **{argument: SECRET})
        for argument, types in _PASSWORDS.items()
        for type in types.split()
    ),
    *(case(type, "required-tags", tags=({}, {"owner": "shop"})) for type in _TAGGED.split()),
    *(
        case(f"{service}_certificate", "hardcoded-private-key", private_key=KEY)
        for service in ("apig", "elb", "lb", "waf")
    ),
    case("vpn_gateway", "hardcoded-private-key", certificate__private_key=KEY),
    case("apig_signature", "hardcoded-credential", secret=SECRET),
    case("dms_rocketmq_user", "hardcoded-credential", secret_key=SECRET),
    case("kps_keypair_associate", "hardcoded-credential", server__auth__key=SECRET),
    case("kps_keypair_disassociate", "hardcoded-credential", server__auth__key=SECRET),
    case("servicestage_repo_token_authorization", "hardcoded-credential", token=SECRET),
    case("apig_environment_variable", "container-plaintext-secret", name="password", value=SECRET),
    case("dli_global_variable", "container-plaintext-secret", name="password", value=SECRET),
    case(
        "servicestage_component_instance",
        "container-plaintext-secret",
        configuration__env_variable__name="password",
        configuration__env_variable__value=SECRET,
    ),
    case("csms_secret", "csms-customer-key", kms_key_id=SET),
]

_STORAGE = [
    case("obs_bucket", "obs-acl-public-read", acl=PUBLIC),
    case("obs_bucket", "obs-encryption", encryption=ON),
    case(f"{OTC}_obs_bucket", "obs-encryption", server_side_encryption__kms_key_id=SET),
    case("obs_bucket", "obs-versioning", versioning=ON),
    case("obs_bucket", "obs-versioning", versioning__enabled=ON),
    case("obs_bucket_policy", "obs-policy-public-read", policy=ANYONE),
    case("obs_bucket_acl", "obs-acl-public-read", public_permission__access_to_bucket=(["READ"], None)),
    case("obs_bucket_object", "obs-object-public", acl=PUBLIC),
    case("obs_bucket_object_acl", "obs-object-public", public_permission__access_to_object=(["READ"], None)),
    case("evs_volume", "evs-encryption", kms_id=SET),
    case("evs_volume", "evs-encryption", metadata=({}, {"__system__cmkid": "x", "__system__encrypted": "1"})),
    case("hcs_evs_volume", "evs-encryption", encryption_info__cmk_id=SET),
    case(f"{OTC}_cce_node_v3", "cce-node-public-ip", bandwidth_size=(100, 0)),
    case(f"{FE}_cce_node_v3", "cce-node-public-ip", eip_count=(1, None)),
    case(f"{OTC}_evs_volume_v3", "evs-cascade-delete", cascade=(None, False)),
    case("compute_volume_attach", "evs-unattached", {"evs_volume": {}}, volume_id=link("evs_volume")),
    case("compute_instance", "evs-unattached", {"evs_volume": {}}, block_device__uuid=link("evs_volume")),
    case("cbr_policy", "cbr-policy-disabled", enabled=ON),
    case("cbr_vault", "cbr-vault-no-policy", protection_type="backup", policy_id=SET),
    case(f"{OTC}_cbr_vault_v3", "cbr-vault-no-policy", billing__protect_type="backup", policy__id=SET),
    case("sfs_turbo", "sfs-turbo-encryption", crypt_key_id=SET),
    case("sfs_turbo_perm_rule", "sfs-turbo-open-rule", rw_type="rw", ip_cidr=OPEN),
    *(
        case(type, "sfs-turbo-open-rule", access_to=tuple(f"vpc#{range}#1" for range in OPEN))
        for type in ("sfs_access_rule", "sfs_file_system")
    ),
    case("images_image", "ims-image-encryption", image_url="b:image", cmk_id=SET),
    case("images_image_share", "ims-image-shared", target_project_ids=(["theirs"], ["ours"])),
    case("swr_repository", "swr-public-repository", is_public=OFF),
    case("swr_repository_sharing", "swr-permanent-share", deadline=("forever", "2030-01-01")),
]

_SERVERS = [
    case("compute_instance", "ecs-key-pair-login", key_pair=SET),
    case("compute_instance", "ecs-user-data-secret", user_data=SCRIPT),
    case("compute_instance", "ecs-default-security-group", security_groups=(None, ["web"])),
    case("compute_instance", "ecs-system-disk-encryption", system_disk_kms_key_id=SET),
    case("hcs_ecs_compute_instance", "ecs-system-disk-encryption", kms_key_id=SET),
    case(f"{OTC}_ecs_instance_v1", "ecs-system-disk-encryption", system_disk_kms_id=SET),
    case(f"{OTC}_ecs_instance_v1", "ecs-key-pair-login", key_name=SET),
    case(f"{OTC}_ecs_instance_v1", "ecs-no-agency", metadata__agency_name=SET),
    case(
        "data.networking_secgroup",
        "ecs-default-security-group",
        {"compute_instance": {"security_group_ids": [Ref("data.networking_secgroup")]}},
        name=("default", "web"),
    ),
    case(
        f"data.{OTC}_networking_secgroup_v2",
        "ecs-default-security-group",
        {"compute_instance": {"security_groups": [Ref(f"data.{OTC}_networking_secgroup_v2")], "flavor": "x"}},
        name=("default", "web"),
    ),
    case(
        "data.networking_port",
        "ecs-public-ip",
        {"compute_instance": {}, "vpc_eip_associate": {"port_id": Ref("data.networking_port")}},
        fixed_ip=exposing("compute_instance", "access_ip_v4"),
    ),
    case("vpc_eip_associate", "elb-public", {"elb_loadbalancer": {}}, port_id=exposing("elb_loadbalancer")),
    case(
        "compute_interface_attach",
        "ecs-public-ip",
        {
            "compute_instance": {},
            "vpc_eip_associate": {"port_id": Ref("compute_interface_attach", "port_id")},
        },
        instance_id=exposing("compute_instance"),
    ),
    case("compute_eip_associate", "ecs-public-ip", count=(1, 0)),
    case("compute_keypair", "kps-generated-private-key", public_key=SET),
    case("kps_keypair", "kps-generated-private-key", public_key=SET),
    case("bms_instance", "bms-key-pair-login", key_pair=SET),
    case("as_configuration", "ecs-user-data-secret", instance_config__user_data=SCRIPT),
    case("as_group", "as-multi-az", availability_zones=(["a"], ["a", "b"])),
    case("cce_cluster", "cce-public-api", eip=UNSET),
    case("cce_cluster", "cce-masters-multi-az", flavor_id="cce.s2.small", multi_az=ON),
    case("cce_node", "cce-node-public-ip", iptype=UNSET),
    case("cce_node_pool", "cce-node-password-login", password=UNSET),
    case(
        "cce_cluster_log_config",
        "cce-audit-log",
        {"cce_cluster": {}},
        cluster_id=Ref("cce_cluster"),
        log_configs__name="audit",
        log_configs__enable=ON,
    ),
    case("fgs_function", "fgs-no-vpc", vpc_id=SET),
    case("fgs_trigger", "fgs-trigger-no-auth", apig__security_authentication=("NONE", "IAM")),
    case("fgs_function_trigger", "fgs-trigger-no-auth", type="APIG", event_data=('{"auth":"NONE"}', "{}")),
    case("cse_microservice_engine", "cse-public-ip", eip_id=UNSET),
    case("modelarts_notebook", "modelarts-notebook-ssh-open", allowed_access_ips=RANGES),
]

_NETWORKS = [
    case("networking_secgroup", "sg-default-rules-kept", delete_default_rules=ON),
    case("networking_secgroup_rule", "sg-ssh-open", **SSH, remote_ip_prefix=OPEN),
    case("networking_secgroup_rule", "sg-ssh-open", **SSH, port_range_min=(22, 23), port_range_max=30),
    case("networking_secgroup_rule", "sg-ssh-open", **SSH, action=("allow", "deny")),
    case(f"{OTC}_vpc_secgroup_rule_v3", "sg-ssh-open", **SSH, multi_port=("80,22", "80,443")),
    case(
        "compute_secgroup_v2",
        "sg-ssh-open",
        rule__ip_protocol="tcp",
        rule__from_port=22,
        rule__to_port=22,
        rule__cidr=OPEN,
    ),
    *(
        case(
            "vpc_address_group",
            "sg-address-group-open",
            {"networking_secgroup_rule": {**SSH, "remote_address_group_id": Ref("vpc_address_group")}},
            **{argument: RANGES},
        )
        for argument in ("addresses", "ip_set")
    ),
    case("network_acl_rule", "acl-admin-ports-open", **SSH_ENTRY, source_ip_address=OPEN),
    case(
        "network_acl",
        "acl-admin-ports-open",
        {"network_acl_rule": SSH_ENTRY},
        outbound_rules=([], [Ref("network_acl_rule")]),
    ),
    *(
        case(
            f"{sister}_fw_policy_v2",
            "acl-admin-ports-open",
            {
                f"{sister}_fw_rule_v2": SSH_ENTRY,
                f"{sister}_fw_firewall_group_v2": {
                    "ingress_policy_id": (Ref(f"{sister}_fw_policy_v2"), None),
                    "egress_policy_id": Ref(f"{sister}_fw_policy_v2"),
                },
            },
            rules=[Ref(f"{sister}_fw_rule_v2")],
        )
        for sister in (OTC, FE)
    ),
    case("vpc", "vpc-flow-logs", {"vpc_flow_log": {"resource_id": link("vpc")}}),
    case("vpc_flow_log", "vpc-flow-log-partial", traffic_type=("accept", "all")),
    case("vpc_eip", "eip-bandwidth-limit", bandwidth__size=(300, 5)),
    case("vpc_peering_connection", "vpc-peering-cross-account", peer_tenant_id=("theirs", None)),
    case("nat_dnat_rule", "nat-dnat-admin-port", protocol="tcp", internal_service_port=(22, 443)),
    case("nat_snat_rule", "nat-snat-any-source", cidr=OPEN),
    case(
        "vpcep_endpoint", "vpcep-endpoint-whitelist", network_id="x", enable_whitelist=ON, whitelist=RANGES[1]
    ),
    case("vpcep_service", "vpcep-service-open", permissions=["*"], approval=ON),
    case("er_instance", "er-auto-accept", auto_accept_shared_attachments=OFF),
    case("er_flow_log", "er-flow-logs", enabled=ON),
    case(
        "cfw_acl_rule",
        "cfw-inbound-open",
        action_type=0,
        status=1,
        direction=0,
        source_addresses=RANGES,
    ),
    case("cfw_anti_virus", "cfw-observe-only", scan_protocol_configs__action=(0, 1)),
    case("cfw_black_white_list", "cfw-bypassed", list_type=5, address=OPEN),
    case("cfw_firewall", "cfw-observe-only", ips_protection_mode=(0, 1)),
    case("cfw_ips_rule_mode_change", "cfw-observe-only", status=("OBSERVE", "ENABLE")),
    case("cfw_lts_log", "cfw-logs", lts_attack_log_stream_enable=(0, 1)),
    case("waf_domain", "waf-plain-http", server__client_protocol=("HTTP", "HTTPS")),
    case("waf_dedicated_domain", "waf-plain-http", server__client_protocol=("HTTP", "HTTPS")),
    case("waf_policy", "waf-policy-log-only", protection_mode=("log", "block")),
    case("waf_rule_blacklist", "waf-bypassed", action=1, ip_address=OPEN),
    case("waf_rule_global_protection_whitelist", "waf-bypassed", ignore_waf_protection=("all", "xss")),
]


def _balancing(kind):
    """`lb` is the shared load balancer, and `elb` the dedicated one."""
    balancer, listener, pool = (f"{kind}_{part}" for part in ("loadbalancer", "listener", "pool"))
    exposed = {
        balancer: {},
        "vpc_eip_associate": {"port_id": Ref(balancer, "vip_port_id")},
        listener: {"protocol": "TCP", "protocol_port": 2222, "loadbalancer_id": Ref(balancer)},
        pool: {"listener_id": Ref(listener)},
    }
    return [
        case(balancer, "elb-public", {"vpc_eip_associate": {"port_id": exposing(balancer, "vip_port_id")}}),
        case(listener, "elb-listener-plain-http", protocol=("HTTP", "HTTPS")),
        case(pool, "elb-pool-health-check", {f"{kind}_monitor": {"pool_id": link(pool)}}),
        case(f"{kind}_monitor", "elb-pool-health-check", {pool: {}}, pool_id=link(pool)),
        case(
            f"{kind}_l7policy",
            "elb-listener-plain-http",
            {listener: {"protocol": "HTTP"}},
            listener_id=link(listener),
            action="REDIRECT_TO_LISTENER",
        ),
        *(
            case(
                f"{kind}_l7rule",
                "elb-listener-plain-http",
                {
                    listener: {"protocol": "HTTP"},
                    f"{kind}_l7policy": {"listener_id": Ref(listener), "action": "REDIRECT_TO_LISTENER"},
                },
                type="PATH",
                compare_type="STARTS_WITH",
                value=("/login", "/"),
                **{argument: Ref(f"{kind}_l7policy")},
            )
            for argument in (("l7policy_id", "policy_id") if kind == "elb" else ("l7policy_id",))
        ),
        case(
            f"{kind}_member", "elb-sensitive-port-public", exposed, pool_id=Ref(pool), protocol_port=(22, 80)
        ),
    ]


_LOOKUPS = {
    "bms-public-ip": "bms_instances bms_interface_attachments",
    "cbh-public-ip": "cbh_instances",
    "cce-node-public-ip": "cce_node cce_nodes",
    "cce-public-api": "cce_cluster cce_clusters",
    "dcs-public-access": "dcs_instances",
    "dds-public-ip": "dds_instances",
    "dms-public-access": "dms_kafka_instances dms_rocketmq_instances",
    "ecs-public-ip": "compute_instance compute_instances",
    "gaussdb-public-ip": "gaussdb_cassandra_instances gaussdb_instance gaussdb_instances",
    "mrs-public-ip": "mapreduce_clusters",
    "rds-public-ip": "rds_instances",
}

_FRONT_DOORS = [
    *_balancing("lb"),
    *_balancing("elb"),
    case(
        "data.lb_loadbalancer",
        "elb-sensitive-port-public",
        {
            "vpc_eip_associate": {"port_id": Ref("data.lb_loadbalancer", "vip_port_id")},
            "elb_listener": {
                "protocol": "TCP",
                "protocol_port": (22, 443),
                "loadbalancer_id": Ref("data.lb_loadbalancer"),
            },
        },
    ),
    *(
        case(f"data.{type}", rule, {"vpc_eip_associate": {"port_id": exposing(f"data.{type}")}})
        for rule, types in _LOOKUPS.items()
        for type in types.split()
    ),
    case("elb_listener", "elb-listener-access-control", access_policy=(None, "white")),
    case(f"{OTC}_lb_listener_v3", "elb-listener-access-control", ip_group__enable=ON),
    case("elb_security_policy", "elb-custom-policy-weak-tls", protocols=(["TLSv1"], ["TLSv1.2"])),
    case(
        "elb_logtank", "elb-access-logs", {"elb_loadbalancer": {}}, loadbalancer_id=link("elb_loadbalancer")
    ),
    case(
        "lb_whitelist",
        "elb-listener-access-control",
        {"lb_listener": {}},
        listener_id=Ref("lb_listener"),
        enable_whitelist=ON,
    ),
    *(
        case(
            "elb_ipgroup",
            "elb-sensitive-port-public",
            {
                "elb_loadbalancer": {},
                "vpc_eip_associate": {"port_id": Ref("elb_loadbalancer", "vip_port_id")},
                "elb_listener": {
                    "protocol": "TCP",
                    "protocol_port": 22,
                    "loadbalancer_id": Ref("elb_loadbalancer"),
                }
                | allowing,
            },
            ip_list__ip=OPEN,
        )
        for allowing in (
            {"access_policy": "white", "ip_group": Ref("elb_ipgroup")},
            {"ip_group__enable": True, "ip_group__id": Ref("elb_ipgroup")},
        )
    ),
    case("api_gateway_api", "apig-api-no-auth", auth_type=("NONE", "IAM")),
    case("apig_api", "apig-api-no-auth", security_authentication=(None, "IAM")),
    case("apig_endpoint_whitelist", "vpcep-service-open", whitelists=(["*"], ["iam:domain::1"])),
    case("apig_group", "apig-debug-domain", domain_access_enabled=OFF),
    case("apig_instance", "apig-public-ingress", eip_id=UNSET),
    case(
        "apig_api_publishment",
        "apig-no-throttling",
        {"apig_throttling_policy_associate": {"publish_ids": ([], [Ref("apig_api_publishment")])}},
    ),
    case(
        "apig_throttling_policy_associate",
        "apig-no-throttling",
        {"apig_api_publishment": {}},
        publish_ids=([], [Ref("apig_api_publishment")]),
    ),
    case(
        "apig_plugin",
        "apig-no-throttling",
        {
            "apig_api": {},
            "apig_api_publishment": {"api_id": Ref("apig_api")},
            "apig_plugin_batch_apis_associate": {
                "api_ids": [Ref("apig_api")],
                "plugin_id": Ref("apig_plugin"),
            },
        },
        type=("cors", "rate_limit"),
    ),
    case(
        "apig_plugin_batch_apis_associate",
        "apig-no-throttling",
        {
            "apig_api": {},
            "apig_api_publishment": {"api_id": Ref("apig_api")},
            "apig_plugin": {"type": "rate_limit"},
        },
        api_ids=[Ref("apig_api")],
        plugin_id=link("apig_plugin"),
    ),
]

_DATABASES = [
    case("rds_instance", "rds-ssl", **MYSQL, ssl_enable=ON),
    case("rds_instance", "rds-backup", backup_strategy__keep_days=(0, 7)),
    case(f"{OTC}_rds_instance_v3", "rds-public-ip", public_ips=(["203.0.113.7"], [])),
    case(f"{OTC}_rds_instance_v3", "rds-parameter-weak", parameters=({"ssl": "off"}, {"ssl": "on"})),
    case("rds_instance_eip_associate", "rds-public-ip", count=(1, 0)),
    case("rds_read_replica_instance", "rds-disk-encryption", volume__disk_encryption_id=SET),
    case(f"{OTC}_rds_read_replica_v3", "rds-public-ip", public_ips=(["203.0.113.7"], None)),
    case("rds_parametergroup", "rds-parameter-weak", values=({"ssl": "off"}, {"ssl": "on"})),
    case("rds_pg_hba", "rds-pg-hba-weak", host_based_authentications__method=("md5", "scram-sha-256")),
    case("rds_sql_audit", "rds-sql-audit", keep_days=(7, 365)),
    case(
        "rds_cross_region_backup_strategy",
        "rds-cross-region-backup",
        {"rds_instance": {}},
        instance_id=link("rds_instance"),
    ),
    case("taurusdb_instance", "taurusdb-multi-az", availability_zone_mode=(None, "multi")),
    case("dds_instance", "dds-ssl", ssl=(False, None)),
    case("dds_audit_log_policy", "dds-audit-log", {"dds_instance": {}}, instance_id=link("dds_instance")),
    case("ddm_instance", "ddm-multi-az", availability_zones=(["a"], ["a", "b"])),
    case("ddm_account", "ddm-account-can-drop", permissions=(["DROP", "INSERT"], ["SELECT"])),
    case("dcs_instance", "dcs-no-password", password=SET),
    case(
        f"{OTC}_dcs_instance_v2", "dcs-whitelist", **REDIS, enable_whitelist=ON, whitelist__ip_list=RANGES[1]
    ),
    case(
        "data.dcs_flavors",
        "dcs-single-node",
        {"dcs_instance": {"flavor": Ref("data.dcs_flavors", "flavors[0].name")}},
        cache_mode=("single", "ha"),
    ),
    case("css_cluster", "css-security-mode", security_mode=ON),
    case(f"{OTC}_css_cluster_v1", "css-security-mode", enable_authority=ON),
    case("dms_kafka_topic", "kafka-topic-replicas", replicas=(1, 3)),
    case("dms_rabbitmq_instance", "rabbitmq-ssl", ssl_enable=ON),
    case("dms_rocketmq_instance", "rocketmq-acl", enable_acl=ON),
    case("drs_job", "drs-ssl", source_db__engine_type="mysql", source_db__ssl_enabled=ON),
    case("dli_permission", "dli-broad-privileges", privileges=(["ALL"], ["SELECT"])),
    case("ges_graph", "ges-https", enable_https=ON),
    case("mapreduce_cluster", "mrs-kerberos", safe_mode=(False, None)),
]

_ACCOUNTS = [
    case(
        "identity_role", "iam-policy-admin", policy=(policy(Action=["*:*:*"]), policy(Action=["ecs:*:get"]))
    ),
    case(
        f"{OTC}_identity_role_v3",
        "iam-policy-admin",
        statement__effect="Allow",
        statement__action=(["*:*:*"], ["ecs:*:get"]),
    ),
    case("identity_access_key", "iam-access-key", count=(1, 0)),
    case("identity_acl", "iam-acl-open", ip_cidrs__cidr=OPEN),
    case("identity_agency", "iam-agency-admin", domain_roles=(["Tenant Administrator"], ["Tenant Guest"])),
    case(
        "identity_group",
        "iam-group-empty",
        {"identity_group_membership": {"group": link("identity_group"), "users": ["x"]}},
    ),
    case(
        "identity_group_membership",
        "iam-group-empty",
        {"identity_group": {}},
        group=link("identity_group"),
        users=["x"],
    ),
    case(
        f"{OTC}_identity_user_group_membership_v3",
        "iam-group-empty",
        {"identity_group": {}},
        groups=(["another"], [Ref("identity_group")]),
        user="x",
    ),
    case(
        "data.identity_group",
        "iam-user-admin",
        {"identity_group_membership": {"group": Ref("data.identity_group")}},
        name=("admin", "readers"),
    ),
    case(
        "data.identity_role",
        "iam-group-admin",
        {"identity_group_role_assignment": {"role_id": Ref("data.identity_role")}},
        name=("te_admin", "readonly"),
    ),
    case(
        "identity_group_role_assignment",
        "iam-group-admin",
        {"data.identity_role": {"name": "te_admin"}},
        role_id=exposing("data.identity_role"),
    ),
    case("identity_login_policy", "iam-login-lockout", login_failed_times=(10, 5)),
    case("identity_password_policy", "iam-password-length", minimum_password_length=(None, 14)),
    case(
        f"{OTC}_identity_protection_policy_v3",
        "iam-operation-protection",
        enable_operation_protection_policy=ON,
    ),
    case("kms_key", "kms-rotation", rotation_enabled=ON),
    case("kms_grant", "kms-grant-delegation", operations=(["create-grant"], ["encrypt-data"])),
    case("cts_tracker", "cts-tracker-disabled", enabled=ON),
    case("cts_tracker", "cts-tracker-disabled", status=("disabled", "enabled")),
    case(f"{OTC}_cts_tracker_v1", "cts-no-transfer", is_lts_enabled=ON),
    case("cts_data_tracker", "cts-tracker-disabled", enabled=ON),
    case("ces_alarmrule", "ces-alarm-action-off", alarm_action_enabled=ON),
    case("lts_group", "lts-retention", ttl_in_days=(7, 365)),
    case("lts_stream", "lts-retention", ttl_in_days=(7, 365)),
    case(
        "lts_transfer",
        "lts-transfer-encryption",
        log_transfer_info__log_transfer_type="OBS",
        log_transfer_info__log_transfer_detail__obs_encrypted_enable=ON,
    ),
    case("rms_resource_recorder", "config-recorder-partial", selector__all_supported=ON),
    case("smn_logtank", "smn-topic-logs", {"smn_topic": {}}, topic_urn=link("smn_topic")),
    case("smn_subscription", "smn-subscription-http", protocol=("http", "https")),
]

CASES = [*_GENERAL, *_STORAGE, *_SERVERS, *_NETWORKS, *_FRONT_DOORS, *_DATABASES, *_ACCOUNTS]
