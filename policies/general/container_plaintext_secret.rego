# METADATA
# title: Workloads are not given secrets that are written in the template
# description: >-
#   A secret in a container's environment, a config map, a job's variables or a server's metadata is known to
#   everyone who can read the repository. It is recognised by the name of its variable.
# custom:
#   id: container-plaintext-secret
#   severity: high
#   fix: >-
#     Keep it in a secret whose value is passed at deployment, and refer to that, as with `env_from`. Then change
#     it, since it is already exposed.
package rules.container_plaintext_secret

import data.gate.tf
import data.huawei.provider_lists
import data.huawei.secrets

deny contains tf.finding(resource, array.concat(path, ["value"]), _message(variable.name)) if {
	some type, blocks in provider_lists.environment_blocks
	some resource in input.resources[type]
	some block in blocks
	some [path, variable] in secrets.blocks(resource, split(block, "."))
	tf.is_hard_coded(resource, array.concat(path, ["value"]))
	secrets.is_secret(variable.name, tf.any_id(variable.value))
}

deny contains tf.finding(resource, array.concat(path, [name]), _message(name)) if {
	some type, arguments in provider_lists.environment_maps
	some resource in input.resources[type]
	some argument in arguments
	some [path, variables] in secrets.attributes(resource, split(argument, "."))
	some name, value in variables
	tf.is_hard_coded(resource, array.concat(path, [name]))
	secrets.is_secret(name, tf.any_id(value))
}

deny contains tf.finding(job, array.concat(path, ["value"]), _message(variable.env_name)) if {
	some job in input.resources.huaweicloud_modelarts_training_job
	some [path, variable] in secrets.blocks(job, ["ftjob_config", "task_env", "envs"])
	tf.is_hard_coded(job, array.concat(path, ["value"]))
	secrets.is_secret(variable.env_name, tf.any_id(variable.value))
}

deny contains tf.finding(map, ["data", name], _message(name)) if {
	some map in input.resources.huaweicloud_cciv2_config_map
	some name, value in map.values.data
	tf.is_hard_coded(map, ["data", name])
	secrets.is_secret(name, tf.any_id(value))
}

deny contains tf.finding(secret, [argument, name], _message(name)) if {
	some secret in input.resources.huaweicloud_cciv2_secret
	some argument in ["data", "string_data"]
	some name, _ in secret.values[argument]
	not _is_public(name)
	tf.is_hard_coded(secret, [argument, name])
}

deny contains tf.finding(secret, ["string_data", name], _message(name)) if {
	some secret in input.resources.huaweicloud_cciv2_secret
	some name, value in secret.values.string_data
	_is_public(name)
	tf.is_hard_coded(secret, ["string_data", name])
	secrets.is_secret(name, tf.any_id(value))
}

deny contains tf.finding(secret, ["data", name], _message(name)) if {
	some secret in input.resources.huaweicloud_cciv2_secret
	some name, value in secret.values.data
	_is_public(name)
	tf.is_hard_coded(secret, ["data", name])
	secrets.is_secret(name, _decoded(tf.any_id(value)))
}

deny contains tf.finding(variable, "value", _message(variable.values.name)) if {
	some variable in tf.resources({"huaweicloud_apig_environment_variable", "huaweicloud_dli_global_variable"})
	tf.is_hard_coded(variable, "value")
	secrets.is_secret(variable.values.name, tf.any_id(variable.values.value))
}

deny contains tf.finding(item, "value", _message(item.values.key)) if {
	some item in input.resources.huaweicloud_cse_microservice_engine_configuration
	tf.is_hard_coded(item, "value")
	secrets.is_secret(item.values.key, tf.any_id(item.values.value))
}

deny contains tf.finding(component, path, _holds("data")) if {
	some type, block in _configurations
	some component in input.resources[type]
	some i, item in component.values[block]
	item.type == "env"
	path := [block, i, "data"]
	tf.is_hard_coded(component, path)
	json.is_valid(tf.any_id(item.data))
	some name, value in json.unmarshal(tf.any_id(item.data)).spec.envs
	secrets.is_secret(name, value)
}

deny contains tf.finding(resource, argument, _holds(argument)) if {
	some type, argument in _documents
	some resource in input.resources[type]
	tf.is_hard_coded(resource, argument)
	secrets.is_secret("", tf.any_id(resource.values[argument]))
}

deny contains tf.finding(resource, array.concat(path, [argument]), _holds(argument)) if {
	some type, blocks in _containers
	some resource in input.resources[type]
	some block in blocks
	some [path, container] in secrets.blocks(resource, block)
	some argument in ["args", "command"]
	some i, word in container[argument]
	tf.is_hard_coded(resource, array.concat(path, [argument, i]))
	secrets.is_secret("", tf.any_id(word))
}

deny contains tf.finding(resource, path, _holds(argument)) if {
	some type, arguments in _command_lines
	some resource in input.resources[type]
	some argument in arguments
	some [path, line] in secrets.attributes(resource, split(argument, "."))
	tf.is_hard_coded(resource, path)
	secrets.is_secret("", tf.any_id(line))
}

# Such an entry of a secret is judged by its value, as a variable is.
_is_public(name) if {
	regex.match(`(?i:\.(crt|pub)|(^|[_.-])(db|pg)?(user(name)?|host|port))$|[a-z\d](User(name)?|Host|Port)$`, name)
	not regex.match(`(?i)passw(or)?d|passphrase|pwd|(^|[_.-])(pass|pw)[_.-]`, name)
}

_decoded(text) := base64.decode(text) if base64.is_valid(text)

_decoded(text) := text if not base64.is_valid(text)

_configurations := {
	"huaweicloud_cae_component": "configurations",
	"huaweicloud_cae_component_configurations": "items",
}

_documents := {
	"huaweicloud_fgs_application": "params",
	"huaweicloud_fgs_function_trigger": "event_data",
	"huaweicloud_servicestagev3_component": "command",
}

_command_lines := {
	"huaweicloud_fgs_function": ["custom_image.args", "custom_image.command"],
	"huaweicloud_modelarts_training_job": ["algorithm.command"],
}

_containers := {
	"huaweicloud_cciv2_deployment": [["template", "spec", "containers"]],
	"huaweicloud_cciv2_pod": [["containers"], ["ephemeral_containers"], ["init_containers"]],
}

_holds(argument) := sprintf("%s holds a secret that is written in the template", [argument])

_message(name) := sprintf("The secret %q is written in the template", [name])
