"""A client of Huawei's SDK that makes the requests it is asked to, and does nothing else."""

import logging
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from policy_gate.rfs.account import Account, NoAccountError
from policy_gate.version import __version__

_TIMEOUTS = (10, 120)  # to connect, and to be answered
_USER_AGENT = f"policy-gate/{__version__}"


def make_client(account: Account, on_response: Callable[..., None], most_seconds: float) -> Any:
    _replace_user_agent()
    try:
        from huaweicloudsdkaos.v1.aos_client import AosClient
        from huaweicloudsdkcore.auth.credentials import BasicCredentials
        from huaweicloudsdkcore.http.http_config import HttpConfig
        from huaweicloudsdkcore.http.http_handler import HttpHandler
    except ImportError:
        hint = 'In a clone of policy-gate, run: pip install ".[rfs]"'
        raise NoAccountError("Calling RFS needs Huawei's SDK, which is not installed", hint) from None

    keys = account.credentials
    credentials = BasicCredentials(keys.access_key, keys.secret_key, account.project_id)
    config = HttpConfig(
        ignore_ssl_verification=False,
        ssl_ca_cert=account.ca_file,
        timeout=tuple(min(seconds, most_seconds) for seconds in _TIMEOUTS),
        retry_times=0,
        allow_redirects=False,
        user_agent=_USER_AGENT,
    )
    logging.getLogger("HuaweiCloud-SDK-AosClient").disabled = True  # it would write to standard error
    client = (
        AosClient.new_builder()
        .with_credentials(credentials.with_security_token(keys.token))
        .with_endpoints([account.endpoint])  # with_region would ask IAM
        .with_http_config(config)
        .with_http_handler(HttpHandler().add_response_handler(on_response))
        .build()
    )
    session = client.get_http_client()._session
    # Otherwise a password from ~/.netrc is sent in place of the signature.
    session.auth = lambda request: request
    for adapter in session.adapters.values():  # otherwise a 429 to a read is raised without its Retry-After
        adapter.max_retries = adapter.max_retries.new(raise_on_status=False)
    return client


def _replace_user_agent() -> None:
    """On import, the SDK's own module stores an id in the home folder, and no setting stops it."""
    module = ModuleType("huaweicloudsdkcore.http.user_agent")
    vars(module)["user_agent_string"] = _USER_AGENT
    sys.modules.setdefault(module.__name__, module)
