"""The resources that write a file or an object which a data source reads back."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from policy_gate.model.stack import Entity
from policy_gate.terraform.secrets.masking import texts_in

_NAMED_BY = {
    "local_file": "filename",
    "local_sensitive_file": "filename",
    "huaweicloud_obs_bucket_object": "key",
}


class Writers:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        resources = (each for each in entities.values() if each.section == "resources")
        self._writers = [each for each in resources if each.type in _NAMED_BY]

    def read_by(self, source: Entity) -> Iterator[Entity]:
        """Those that it refers to or names. The folder is left out, since it has many spellings."""
        if not self._writers or source.section != "data_sources":
            return
        linked = {link.address for links in source.refs.values() for link in links}
        causes = {cause for hole in source.holes for cause in hole.causes}
        pieces = [each for hole in source.holes for each in hole.pieces if isinstance(each, str)]
        texts = list(texts_in([source.values, pieces]))
        # The cloud's own data sources read no file.
        for writer in (each for each in self._writers if source.schema is None or each.type == source.type):
            argument = _NAMED_BY[writer.type]
            name = posixpath.basename(str(writer.values.get(argument) or ""))
            word = rf"(?<![\w.-]){re.escape(name)}(?![\w.-])"
            is_named = name and any(re.search(word, text) for text in texts)
            may_be_named = any(hole.path == (argument,) and hole.causes & causes for hole in writer.holes)
            if writer.address in linked or is_named or may_be_named:
                yield writer
