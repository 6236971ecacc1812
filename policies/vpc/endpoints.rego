# METADATA
# title: What the rules on endpoint policies share
package huawei.endpoints

# A gateway endpoint's policy is only the array of its statements.
document(text) := concat("", [`{"Statement": `, text, "}"]) if {
	startswith(trim_space(text), "[")
} else := text
