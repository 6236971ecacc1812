"""A mistake in a unit does not show what may be a secret."""

import pytest

from tests.support.cli import bucket, gate, write

SECRET = "Zq7xKp93Lm"
UNITS = {
    "unquoted": "inputs = { conn = SECRET }",
    "dotted": "inputs = { conn = Ab.SECRET }",
    "local": "locals {\n  p = SECRET\n}\ninputs = { db_password = local.p }",
    "misspelt": 'input = { conn = "SECRET" }',
    "block": 'inputs { conn = "SECRET" }',
    "nameless": 'terraform {\nextra_arguments "v" {\ncommands = ["plan"]\n'
    'arguments = ["-var", "SECRET"]\n}\n}',
    "generated": 'locals {\n  k = "SECRET"\n}\ngenerate "p" {\npath = "p.tf"\nif_exists = "overwrite"\n'
    'contents = <<E\nprovider "huaweicloud" {\n  secret_key = ${local.k}\n}\nE\n}',
}


@pytest.mark.parametrize("name", UNITS)
def test_an_error_does_not_quote_a_value(tmp_path, name):
    write(tmp_path, {"terragrunt.hcl": UNITS[name].replace("SECRET", SECRET), "main.tf": bucket("b")})
    run = gate("inspect", ".", cwd=tmp_path)
    shown = run.out + run.err
    assert (run.status, "terragrunt.hcl:" in shown, SECRET in shown) == (2, True, False)
