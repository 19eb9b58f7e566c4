"""A `confirm_cmd` that keeps what it is asked, and answers as a test has told it to."""

import json


class Judge:
    def __init__(self, folder):
        self._asked, self._yes = folder / "asked.jsonl", folder / "yes"
        self._asked.touch()
        self.line = "confirm_cmd = " + json.dumps(["sh", "-c", f"cat >> {self._asked}; test -e {self._yes}"])

    def agree(self):
        self._yes.touch()

    def asked(self):
        """The kind and the file of each question since the last call."""
        requests = [json.loads(line) for line in self._asked.read_text().splitlines()]
        self._asked.write_text("")
        return [(request["kind"], request["file"]) for request in requests]
