"""Running the service on uvicorn."""

import gc
import logging
import signal
import socket
import ssl
import sys
from collections.abc import Callable

import uvicorn

from roadtest.core.config import Settings
from roadtest.core.errors import ConfigError
from roadtest.core.secrets import Secrets
from roadtest.engine.claim import claim
from roadtest.engine.store import Store
from roadtest.service.api.app import create_app
from roadtest.service.callers import TokenRedactor
from roadtest.service.config import ServiceConfig
from roadtest.service.jobs.ledger import Ledger
from roadtest.service.logs import set_up_logging
from roadtest.service.roster import Roster
from roadtest.service.workplace import Workplace

log = logging.getLogger("roadtest.service")


async def serve(
    settings: Settings, config: ServiceConfig, listening: Callable[[str, Roster], None]
) -> None:
    """Until a signal ends it. Whatever is wrong with the set-up is raised before it listens."""
    redactor = TokenRedactor()
    redactor.update(Secrets.load(settings.root, settings.secrets).sensitive())
    set_up_logging(config, settings.root, redactor)
    for key in config.unknown_keys():
        log.warning("The configuration has a key that is not known: %s", key)
    roster = Roster(config)
    folder = settings.state_dir / "service"
    if not (held := claim(folder)):
        raise ConfigError(f"Another `roadtest serve` is using {settings.root}. Stop it first.")
    with held, Store(settings.state_dir), _listener(config) as listener:
        Ledger(folder, config.tb_server_url).check()
        options = uvicorn.Config(
            create_app(roster, lambda: Workplace(settings, roster, redactor, folder)),
            lifespan="on",
            log_config=None,
            server_header=False,
            proxy_headers=bool(config.trusted_proxies),
            forwarded_allow_ips=config.trusted_proxies,
            ssl_certfile=config.ssl_cert,
            ssl_keyfile=config.ssl_key,
            ssl_ca_certs=config.ssl_ca_cert and str(config.ssl_ca_cert),
            ssl_cert_reqs=ssl.CERT_REQUIRED if config.ssl_ca_cert else ssl.CERT_NONE,
            timeout_graceful_shutdown=5,
        )
        _load_certificates(options, config)
        host = f"[{config.host}]" if ":" in config.host else config.host
        scheme = "https" if config.ssl_cert else "http"
        listening(f"{scheme}://{host}:{listener.getsockname()[1]}", roster)
        sys.setswitchinterval(0.001)  # agents' busy threads each get a turn before the loop does
        gc.freeze()  # a full collection of all that was imported would stall every route
        # uvicorn raises the signal again once it has stopped, which would skip our own clean-up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        await uvicorn.Server(options).serve([listener])


def _listener(config: ServiceConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        raise ConfigError(
            f"Cannot listen on {config.host}:{config.port}: {error}. Change --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making; without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _load_certificates(options: uvicorn.Config, config: ServiceConfig) -> None:
    what = "tb_ssl_ca_bundle"
    try:
        if config.tb_ssl_ca_bundle:
            ssl.create_default_context(cafile=config.tb_ssl_ca_bundle)
        what = "ssl_cert, ssl_key or ssl_ca_cert"
        options.load()
    except OSError as error:
        raise ConfigError(f"{what} cannot be used ({error}). Give files in PEM format.") from None
