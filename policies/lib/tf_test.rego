package gate.tf_test

import data.gate.tf

key := {
	"address": "key.k",
	"referrers": {"disk": [{"section": "resources", "type": "disk", "address": "disk.d", "attribute": "kms_id"}]},
}

disk := {
	"address": "disk.d",
	"values": {"name": "", "shared": false, "tags": {}, "labels": {}, "parts": [{"size": 1}, {}], "a": "x", "b": "y"},
	"origins": {"name": "template", "a": "template", "b": "deployment"},
	"unknown": [["kms_id"], ["note"], ["parts", 1, "size"], ["labels", "owner"]],
	"promised": [["kms_id"], ["parts", 1, "size"], ["labels", "owner"]],
	"refs": {"kms_id": [{"section": "resources", "type": "key", "address": "key.k", "attribute": "id"}]},
}

stack := {
	"resources": {"key": {"key.k": key}, "disk": {"disk.d": disk}},
	"context": {"parameters": {"days": 30}},
}

test_resources_of_one_or_several_types if {
	tf.resources("key") == [key] with input as stack
	tf.resources(["disk", "key", "other"]) == [disk, key] with input as stack
	tf.resources({"other"}) == [] with input as stack
}

test_set_values if {
	every path in ["shared", "kms_id", "labels", ["parts", 0, "size"], ["parts", 1, "size"]] {
		tf.is_set(disk, path)
	}
}

test_values_that_are_not_set if {
	every path in ["name", "tags", "note", "absent", ["parts", 2, "size"], ["kms_id", "deeper"]] {
		not tf.is_set(disk, path)
	}
}

test_value_falls_back_only_when_left_out if {
	tf.value(disk, "shared", true) == false
	tf.value(disk, ["parts", 0, "size"], 9) == 1
	tf.value(disk, "absent", 9) == 9
}

test_hard_coded_means_set_in_the_template if {
	tf.is_hard_coded(disk, "a")
	not tf.is_hard_coded(disk, "b")
	not tf.is_hard_coded(disk, "name")
}

test_links_in_both_directions if {
	tf.refs(disk, "kms_id") == [key] with input as stack
	tf.refs(disk, "other") == [] with input as stack
	tf.referrers(key, "disk", "kms_id") == [disk] with input as stack
	tf.referrers(key, {"disk"}, "other") == [] with input as stack
}

test_parameter if {
	tf.parameter("days", 7) == 30 with input as stack
	tf.parameter("other", 7) == 7 with input as stack
}

test_finding if tf.finding(disk, "name", "Bad") == {"resource": "disk.d", "path": ["name"], "message": "Bad"}
