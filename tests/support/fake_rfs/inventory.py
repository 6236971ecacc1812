"""Listing stacks, and their stored templates."""

from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.server import paged, require, route
from tests.support.fake_rfs.stacks import STACK, Deployment


def add_deployed(fake, name, template, status="DEPLOYMENT_COMPLETE", **variables):
    """`variables` are the metadata's fields, such as `vars_body`."""
    stack = fake.add_stack(name, status, **variables)
    content = template.encode() if isinstance(template, str) else template
    fake.deployments.append(Deployment(f"stored-{len(fake.deployments)}", content, {}, {}))
    stack.deployment_ids.append(fake.deployments[-1].id)
    return stack


@route("stacks", "GET", "/{project}/stacks")
def _stacks(fake, request):
    stacks = [
        {"stack_name": name, "stack_id": each.id, "status": each.status} for name, each in fake.stacks.items()
    ]
    return paged(request, "stacks", stacks[::-1])


@route("template", "GET", f"{STACK}/templates")
def _template(fake, request):
    stack = fake.stack_of(request)
    require(stack.deployment_ids, "RF.10013023", "The template does not exist", 404)
    [deployment] = [each for each in fake.deployments if each.id == stack.deployment_ids[-1]]
    return fake.part(Store).redirect(deployment.template)
