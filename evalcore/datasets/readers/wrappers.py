"""Files whose bytes are not yet the data: compressed files, pointers to data, and web pages."""

import gzip
import io
import re
import zlib

from evalcore.datasets.table import check_unpacked_size
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, file_ending

_GZIP_SIGNATURE = b"\x1f\x8b"
_CHUNK_BYTES = 8_000_000
_HEAD_BYTES = 2_000
_LFS_POINTER = re.compile(rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\s")
_ANNEX_POINTER = re.compile(rb"(?:/|(?:\.\./)*\.git/)annex/objects/\S+\s*\Z")
_WEB_PAGE = re.compile(
    rb"(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html[\s>]|head>)",
    re.IGNORECASE | re.DOTALL,
)
_TAR_SIGNATURE_AT = 257


def unpacked(file: Upload) -> Upload:
    """Unpack a gzip file, within the limit on size. It keeps its name. Others are not changed."""
    if not file.data.startswith(_GZIP_SIGNATURE):
        return file
    content = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(file.data)) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                check_unpacked_size(file.name, content.tell() + len(chunk))
                content.write(chunk)
    except (OSError, EOFError, zlib.error):
        raise EvalcoreError(
            f"{file.name} is a damaged or incomplete gzip file. Download it again."
        ) from None
    return Upload(file.name, content.getvalue(), file.folder)


def check_holds_data(file: Upload) -> None:
    """Refuse a file that is empty, or that is what a failed download leaves in place of the data."""
    if not file.data:
        raise EvalcoreError(f"{file.name} is empty.")
    head = file.data[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    if _LFS_POINTER.match(head):
        raise EvalcoreError(
            f"{file.name} is a Git LFS pointer, which only says where the data is. Download the "
            "file itself from the repository's page, or run “git lfs pull” in its folder."
        )
    if _ANNEX_POINTER.match(head):
        raise EvalcoreError(
            f"{file.name} is a git-annex pointer, which only says where the data is. Fetch the "
            "file itself with “git annex get” or “datalad get”."
        )
    if _WEB_PAGE.match(head):
        raise EvalcoreError(
            f"{file.name} is a web page (HTML), and not a data file. On the page that it came "
            "from, use “Download” or “Raw”, after signing in if it asks."
        )
    if file_ending(file.name) in ("tar", "tgz") or file.data.startswith(
        b"ustar\x00", _TAR_SIGNATURE_AT
    ):
        raise EvalcoreError(f"{file.name} is an archive of files. Unpack it, and use those files.")
