"""The API's message classes, built from the descriptor set that setup.py compiles."""

from __future__ import annotations

import functools
import importlib
from pathlib import Path
from typing import Any

# By name, so that type checking does not depend on the stubs of one version.
descriptor_pb2, descriptor_pool, message_factory = (
    importlib.import_module(f"google.protobuf.{name}")
    for name in ("descriptor_pb2", "descriptor_pool", "message_factory")
)

# A pool of its own cannot clash with code that a script generates from the same files.
_POOL: Any = descriptor_pool.DescriptorPool()
_DESCRIPTORS = Path(__file__).with_name("api.binpb").read_bytes()
for _file in descriptor_pb2.FileDescriptorSet.FromString(_DESCRIPTORS).file:
    _POOL.AddSerializedFile(_file.SerializeToString())

# protobuf 4.22 brought the first, and 6.30 removed the second.
_class_of = getattr(message_factory, "GetMessageClass", None) or getattr(
    message_factory.MessageFactory(_POOL), "GetPrototype"
)


@functools.lru_cache(maxsize=None)
def message_class(name: str) -> Any:
    return _class_of(_POOL.FindMessageTypeByName(f"boldloop.v1.{name}"))


def word(enum: str, number: int) -> str:
    """Such as "warming_up" for STATUS_WARMING_UP; "unknown" for a value from a newer daemon."""
    values = _POOL.FindEnumTypeByName(f"boldloop.v1.{enum}").values_by_number
    prefix = values[0].name.rpartition("_")[0] + "_"
    return str(values[number].name[len(prefix) :]).lower() if number in values else "unknown"
