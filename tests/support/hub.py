"""Enough of the Hub's HTTP API for the real client to create, commit, list and download."""

import base64
import hashlib
import json
import re
from urllib.parse import unquote, urlsplit

from tests.support.loopback import Loopback

SHA = "0" * 39 + "1"


def reply(value, status=200):
    return status, json.dumps(value).encode(), {"Content-Type": "application/json"}


class StandInHub(Loopback):
    """The token `hf_NAME` belongs to NAME. `trouble` maps part of a path to a status, or to None for a drop."""

    def __init__(self):
        super().__init__()
        self.repos, self.tokens, self.trouble = {}, [], {}

    def answer(self, request):
        path = unquote(urlsplit(request.path).path)
        user = request.headers.get("Authorization", "").removeprefix("Bearer hf_")
        self.tokens.append(user)
        for part, status in self.trouble.items():
            if part in path:
                return status and reply({"error": "Trouble"}, status)
        if path == "/api/validate-yaml":
            return reply({})
        if path == "/api/repos/create":
            asked = json.loads(request.body)
            name = f"{asked['organization']}/{asked['name']}"
            if user != asked["organization"]:
                return reply({"error": "No rights"}, 403 if user else 401)
            known, private = (
                name in self.repos,
                asked.get("private") or asked.get("visibility") == "private",
            )
            self.repos.setdefault(name, {"private": bool(private), "files": {}, "asked": asked})
            return reply(
                {"url": f"{self.url}/{'spaces/' * (asked.get('type') == 'space')}{name}"},
                409 if known else 200,
            )
        found = re.fullmatch(
            r"(?:/api/(?:models|spaces))?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path
        )
        repo = found and self.repos.get(found[1])
        if not repo or (repo["private"] and not found[1].startswith(f"{user}/")):
            return reply({"error": "Repository not found"}, 404 if user else 401)
        return self.in_repo(request, found[1], repo, found[2], found[3])

    def in_repo(self, request, name, repo, action, file):
        files = repo["files"]
        if action == "preupload":
            asked = json.loads(request.body)["files"]
            return reply(
                {
                    "files": [
                        {"path": each["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for each in asked
                    ]
                }
            )
        if action == "commit":
            for line in map(json.loads, request.body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            return reply({"commitUrl": f"{self.url}/{name}/commit/{SHA}", "commitOid": SHA})
        if action == "tree":
            return reply(
                [
                    {"type": "file", "path": path, "size": len(body), "oid": SHA}
                    for path, body in files.items()
                ]
            )
        if action == "resolve":
            return (
                200,
                files[file],
                {"X-Repo-Commit": SHA, "ETag": f'"{hashlib.sha1(files[file]).hexdigest()}"'},
            )
        siblings = [{"rfilename": path, "size": len(body)} for path, body in files.items()]
        return reply({"id": name, "sha": SHA, "private": repo["private"], "siblings": siblings})
