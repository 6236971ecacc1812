# METADATA
# title: Functions use a maintained runtime
# description: A runtime past its end of life gets no more security fixes.
# custom:
#   id: fgs-old-runtime
#   severity: medium
#   fix: Move to a runtime that is not in `retired_runtimes`. Changing `runtime` replaces the function.
#   parameters: [retired_runtimes]
package rules.fgs_old_runtime

import data.gate.tf

deny contains tf.finding(function, "runtime", sprintf("The runtime %q is retired", [function.values.runtime])) if {
	some function in input.resources.huaweicloud_fgs_function
	some retired in input.context.parameters.retired_runtimes
	lower(function.values.runtime) == lower(retired)
}
