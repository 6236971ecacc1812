"""Short ways to write a template."""


def data(name, *lines):
    return f'resource "terraform_data" "{name}" {{\n' + "".join(f"  {line}\n" for line in lines) + "}\n"


def block(header, *lines):
    return f"{header} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def called(main, module):
    return {"main.tf": main, "m/main.tf": module}


def call(name, *lines):
    return block(f'module "{name}"', 'source = "./m"', *lines)


def condition(kind, test):
    return block(kind, f"condition = {test}", 'error_message = "Not so."')
