from markovia.storage.kinds import FileKind
from markovia.storage.kinds import is_model as is_model

export_kind = FileKind.of_export
