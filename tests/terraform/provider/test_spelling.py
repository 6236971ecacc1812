"""Slips get a suggestion, and real names that resemble ours do not."""

import pytest

from policy_gate.terraform.provider.spelling import likely_meant, likely_type


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("huaweicloud_obs_buckett", "huaweicloud_obs_bucket"),
        ("huaweicloud_obs_buckets", "huaweicloud_obs_bucket"),
        ("huaweicloud_osb_bucket", "huaweicloud_obs_bucket"),
        ("huaweicloud_obsbucket", "huaweicloud_obs_bucket"),
        ("huaweicloud_OBS-bucket", "huaweicloud_obs_bucket"),
        ("huaweicould_obs_bucket", "huaweicloud_obs_bucket"),
        ("huaweicloud_networking_sec_group_rule", "huaweicloud_networking_secgroup_rule"),
        ("huaweicloud_compute_instnace", "huaweicloud_compute_instance"),
    ],
)
def test_a_slip_in_a_type_is_recognised(written, meant):
    assert likely_type(written, "resources") == meant


@pytest.mark.parametrize(
    "real",
    [
        *("huaweicloud_bcs_instance", "huaweicloud_dsc_instance", "huaweicloud_cs_cluster"),
        *("huaweicloud_networking_vip_associate", "huaweicloud_natv3_gateway", "huaweicloud_vpc_v1"),
        *("huaweicloud_obs_bucket", "sbercloud_obs_bucket", "huaweicloudstack_obs_bucket", "aws_vpc"),
    ],
)
def test_a_real_type_is_no_slip(real):
    assert likely_type(real, "resources") is None


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("ipv6_address", "ipv4_address"),
        ("internal_ip", "external_ip"),
        ("max_ram", "min_ram"),
        ("minimum", "maximum"),
        ("gateway_id", "gateway_ip"),
        ("", "acl"),
    ],
)
def test_a_name_that_says_something_else_is_no_slip(name, known):
    assert likely_meant(name, [known]) is None
