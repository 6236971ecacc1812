"""Private modules. The documents give no error codes for these calls, so those here are made up."""

from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.server import require, route

DOMAIN_ID = "0a1b2c3d"
_VERSION = "/private-modules/{name}/versions/{version}"


class Modules(dict):
    """Zips, by name and version."""


def source_of(name, version="1.0.0", domain=DOMAIN_ID):
    return f"rf://rfs.cn-north-4.myhuaweicloud.com/private/{domain}/{name}?version=={version}"


def _content(fake, request):
    key = request.name, request.parts["version"]
    require(key in fake.part(Modules), "RF.10013000", "The module version does not exist", 404)
    require(request.query.get("module_id") in (None, f"id-{request.name}"), "RF.10011000", "Another id")
    return fake.part(Modules)[key]


@route("module", "GET", f"{_VERSION}/metadata")
def _metadata(fake, request):
    _content(fake, request)
    return 200, {
        "module_id": f"id-{request.name}",
        "module_source": source_of(request.name, request.parts["version"]),
    }


@route("module_content", "GET", _VERSION)
def _download(fake, request):
    return fake.part(Store).redirect(_content(fake, request))
