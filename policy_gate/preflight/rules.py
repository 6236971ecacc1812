"""The preflight's rules. Those that fail rest on RFS's documentation; the others on inference."""

from policy_gate.model.changes import CHANGES, DATA_LOSS, DRIFT
from policy_gate.model.policy import Rule


def _refusal(name: str, title: str, fix: str, *codes: str) -> Rule:
    description = "RFS refuses such a template, but says so only after the upload."
    return Rule(f"rfs-{name}", title, "high", description, fix, "preflight", codes, source="rfs")


def _doubt(name: str, title: str, fix: str) -> Rule:
    description = "RFS may refuse or misread such a template. Its documentation does not settle the matter."
    return Rule(f"rfs-{name}", title, "low", description, fix, "preflight", advisory=True, source="rfs")


_ALL = (
    _refusal(
        "zip-size",
        "The zip is over 1 MB, packed or unpacked",
        "Leave out everything but the templates, or split the stack.",
        "RF.10011042",
        "RF.10011026",
    ),
    _refusal("zip-file-count", "The zip holds over 100 files", "Merge or leave out files.", "RF.10011041"),
    _refusal(
        "zip-path",
        "A path in the zip is too long or not plain",
        'Use short relative paths, with no "." or empty segment.',
        *("RF.10011151", "RF.10011152", "RF.10011155", "RF.10011156"),
    ),
    _refusal(
        "zip-root",
        "The zip has no template at its root",
        "Zip the files in the root module's folder, not the folder itself.",
        "RF.10011157",
    ),
    _refusal(
        "zip-tfvars",
        "The zip holds a .tfvars file",
        "Take it out of the zip, and give it with --var-file.",
        "RF.10011025",
    ),
    _refusal("file-size", "The template file is over 1 MB", "Split the stack."),
    _refusal(
        "file-type",
        "A template's name does not suit its content",
        "Name native syntax *.tf, and JSON syntax *.tf.json.",
        "RF.10011035",
        "RF.10011075",
    ),
    _refusal(
        "encoding",
        "A template is not UTF-8, or is JSON with a byte-order mark",
        "Save the file as UTF-8 without a byte-order mark.",
        "RF.10011085",
        "RF.10011120",
    ),
    _refusal(
        "banned-function",
        "The template calls a function that reads files or paths",
        "Write the content into the template, or give it as a variable.",
    ),
    _refusal(
        "banned-resource",
        "The template declares a resource type that RFS does not deploy",
        "Create it outside RFS, and give its name or ID as a variable.",
    ),
    _refusal("provisioner", "The template has a provisioner", "Remove it; use user_data to set up a server."),
    _refusal("backend", "The template has a backend or cloud block", "Remove it: RFS keeps the state."),
    _refusal(
        "module-source",
        "A module is neither in the upload nor a private RFS module",
        "Copy the module below the root module's folder, or publish it as a private module (rf://).",
    ),
    _refusal("module-depth", "Modules are nested over 3 deep", "Call the inner modules from higher up."),
    _refusal(
        "module-count",
        "There are over 50 module calls (25 on the international site)",
        "Merge modules, or split the stack.",
    ),
    _refusal(
        "instance-count",
        "A count or for_each makes over 1024 instances (China site)",
        "Divide the instances among several blocks.",
    ),
    _refusal(
        "provider-source",
        "The Huawei Cloud provider does not come from RFS's own source",
        'Set source = "huawei.com/provider/huaweicloud" in required_providers.',
    ),
    _refusal(
        "provider-version",
        "A private provider is required in a range of versions",
        'Give it one exact version, such as "1.0.0".',
    ),
    Rule(
        "rfs-lifecycle-enabled",
        "A block is turned off in a way that only OpenTofu has",
        "high",
        "The gate does not check what is turned off, and RFS is not known to leave it out.",
        "Use count in place of enabled.",
        "preflight",
        source="rfs",
    ),
    _refusal(
        "variable-missing",
        "A required variable has no value",
        "Give it with --var or --var-file, or give it a default.",
    ),
    _doubt("near-limit", "The stack is within a limit on one reading of it only", "Leave more room."),
    _doubt(
        "zip-names",
        "Names in the zip have backslashes, or are not UTF-8",
        "Make the zip with a tool that writes forward slashes and UTF-8 names.",
    ),
    _doubt(
        "special-file",
        "The upload holds an automatic variable file or an override file",
        "Give variables with --var-file, and merge overrides into the templates.",
    ),
    _doubt(
        "inline-size",
        "The template is too large to be sent as template_body",
        "Upload it to OBS and deploy it by its address.",
    ),
    _doubt("discouraged-function", "The template calls nonsensitive()", "Keep the value sensitive."),
    _doubt(
        "resource-alias",
        "A resource type is another name for one that RFS refuses",
        "Create it outside RFS, and give its name or ID as a variable.",
    ),
    _doubt(
        "provider-requirement",
        "RFS may not have the provider or version that the template needs",
        'Give each provider a source under huawei.com/, and a version such as ">= 1.70.0".',
    ),
    _doubt(
        "opentofu-only", "The template uses something that only OpenTofu has", "Write it as Terraform would."
    ),
    _doubt(
        "terraform-version",
        "The template needs a version of Terraform that RFS may not have",
        "Keep to what Terraform 1.5 has, or try the template on a test stack first.",
    ),
    _doubt(
        "variable-limits",
        "The variables do not fit every way of giving them to RFS",
        "Give each variable once, and put long or many values in a .tfvars file in OBS.",
    ),
    Rule(
        DATA_LOSS,
        "The deployment destroys nothing that holds data",
        "critical",
        "Deleting or replacing a database, disk, bucket or key destroys what it holds.",
        "Undo the edit that causes it. If the resource was only renamed, add a `moved` block.",
        CHANGES,
        source="rfs",
    ),
    Rule(
        DRIFT,
        "Resources are changed only through RFS",
        "medium",
        "The deployment may undo what was changed by hand.",
        "If the change is to stay, make it in the template too.",
        CHANGES,
        advisory=True,
        source="rfs",
    ),
)

RULES: dict[str, Rule] = {rule.id: rule for rule in _ALL}
