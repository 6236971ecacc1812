"""`deploy --framework`"""

from tests.support.frameworks import statuses

LOGS = 'resource "huaweicloud_lts_group" "g" {\n  group_name = "g"\n  ttl_in_days = 200\n}\n'


def test_a_standards_threshold_can_stop_a_deployment(deploy, rfs):
    arguments = ("-p", "builtin", "--select", "lts-retention", "--fail-on", "medium", "-f", "json")
    run = deploy({"app/main.tf": LOGS}, *arguments, "--framework", "pci-dss-4")
    assert (run.status, statuses(run.report)["10.5.1"], rfs.changes) == (1, "fail", [])
    run = deploy({}, *arguments, "--framework", "nist-800-53")
    assert (run.status, statuses(run.report)["AU-11"]) == (0, "pass")
