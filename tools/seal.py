"""Declare that the library's code is that of its version. See CONTRIBUTING.md."""

from irbl_lib.experiments._edition import SEAL, code_hash

if __name__ == "__main__":
    SEAL.write_text(f"{code_hash()}\n", encoding="utf-8")
