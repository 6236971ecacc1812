# METADATA
# title: RDS engines are recent enough
# description: An engine version past its end of life gets no more security fixes.
# custom:
#   id: rds-old-engine
#   severity: medium
#   fix: >-
#     Move to the version that `min_rds_versions` names, or a later one. Changing `version` replaces the instance,
#     so migrate the data first.
#   references:
#     - Huawei Config policy rds-instance-engine-version-check
#   requires: [min_rds_versions]
#   parameters: [min_rds_versions]
package rules.rds_old_engine

import data.gate.tf
import data.huawei.rds

deny contains tf.graded(instance, ["db", 0, "version"], message, extent) if {
	some engine, minimum in input.context.parameters.min_rds_versions
	some instance in input.resources.huaweicloud_rds_instance
	rds.engine(instance) == lower(engine)
	version := instance.values.db[0].version
	_release(version) < _release(minimum)
	message := sprintf("The version is %q, but %s must be %s or later", [version, engine, minimum])
	extent := {engine: 0 - sum([(part * [1000, 1][i]) | some i, part in _release(version)])}
}

# The major and minor numbers of "8.0", "14" or "2019_SE".
_release(version) := [to_number(part) | some part in regex.find_n(`[1-9]\d*|0`, concat(".", [version, "0"]), 2)]
