"""Where the engine and the broker are. Child processes get this through their environment."""

import os
import re
from dataclasses import asdict, dataclass, field, fields

from indexer.errors import InputError


@dataclass(frozen=True)
class Connection:
    """The addresses and credentials of one installation's servers."""

    url: str = field(default="http://localhost:9200", repr=False)
    broker: str = field(default="redis://localhost:6379/0", repr=False)
    api_key: str | None = field(default=None, repr=False)
    username: str = "elastic"
    password: str | None = field(default=None, repr=False)
    ca_cert: str | None = None
    prefix: str = "kpindex"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,40}", self.prefix):
            raise InputError("--prefix takes lower-case letters, digits, - and _")
        if not self.url.startswith(("http://", "https://")):
            raise InputError("the engine's URL must begin with http:// or https://")
        if not self.broker.startswith(("redis://", "rediss://")):
            raise InputError("the broker's URL must begin with redis:// or rediss://")

    @classmethod
    def from_environment(cls, **given: str | None) -> "Connection":
        names = [setting.name for setting in fields(cls)]
        found = {
            name: given.get(name) or os.environ.get(f"KPINDEX_{name.upper()}") for name in names
        }
        return cls(**{name: value for name, value in found.items() if value})

    def environment(self) -> dict[str, str]:
        ours = {f"KPINDEX_{name.upper()}": value or "" for name, value in asdict(self).items()}
        return {**os.environ, **ours}


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)\S*@", "", text)
