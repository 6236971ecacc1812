"""The built-in rules on the changes of an execution plan."""

import re
import shlex
from collections.abc import Iterable, Iterator

from policy_gate.model.changes import DATA_LOSS, DRIFT, Change
from policy_gate.model.policy import Hit

# By type, without the provider's name or a version, so that old names and sister providers' match too.
_HOLDERS = {
    "database": (
        r"(rds|dds|dcs|ddm|geminidb|taurusdb(_htap_starrocks)?|gaussdb(_(cassandra|influx|mongo|mysql|opengauss"
        r"|redis))?)_instance|(rds(_mysql|_pg|_sqlserver)?|taurusdb|gaussdb(_mysql|_opengauss)?|dli)_database"
        r"|(rds_pg|ddm|gaussdb(_opengauss)?)_schema|(css|dws|dws_logical|cloudtable|mrs|mapreduce)_cluster"
        r"|dli_table|ges_graph|bcs_instance|lakeformation_instance"
    ),
    "disk": r"(evs(v\d)?|blockstorage)_volume|(cce|cci|cciv2)_pvc|(cciv2_)?persistent_volume(_claim)?",
    "file system": r"sfs_(turbo|turbo_share|turbo_dir|file_system)",
    "bucket": r"(obs|s3)_bucket",
    "key": r"kms_(key|key_material|dedicated_keystore)|ccm_private_ca",
    "secret": r"csms_secret",
    "backup": (
        r"cbr_(vault|checkpoint)|(evs(v\d)?|css|dws)_snapshot"
        r"|(rds|dds|dcs|ges|csbs|vbs|geminidb|taurusdb|gaussdb(_mysql|_opengauss)?)_backup"
    ),
    "store of messages or logs": (
        r"dms_((kafka_|rabbitmq_|rocketmq_|dedicated_)?instance|(kafka|rocketmq)_topic|(rabbitmq_)?queue)"
        r"|dis_stream|lts_(group|stream)|logtank_(group|topic)"
    ),
    "repository": r"(swr|codearts|codehub)_repository|swr_enterprise_instance",
}
_MOST_NAMED = 5


def holder_kind(type: str) -> str | None:
    """What a resource of the type is, if it holds data."""
    bare = re.sub(r"^[^_]+_|_v\d$", "", type)
    return next((kind for kind, pattern in _HOLDERS.items() if re.fullmatch(pattern, bare)), None)


def check_changes(changes: Iterable[Change]) -> Iterator[Hit]:
    for change in changes:
        if change.is_drift:
            yield Hit(DRIFT, "fail", _drift(change), change.address, key=change.action)
        elif change.destroys and (kind := holder_kind(change.type)):
            message = f"The plan {change.action}s this {kind}, and what it holds is lost"
            remark = f"If that is meant, give --allow-data-loss {shlex.quote(change.address)}"
            yield Hit(DATA_LOSS, "fail", message, change.address, key=change.action, remark=remark)


def _drift(change: Change) -> str:
    if change.action == "delete":
        return "It was deleted outside RFS"
    names = sorted(change.attributes)
    named = ", ".join(names[:_MOST_NAMED]) + (", ..." if names[_MOST_NAMED:] else "")
    return f"It was changed outside RFS: {named}" if names else "It was changed outside RFS"
