"""Enough of the Hub's HTTP API for the real client to create, commit, list and download."""

import base64
import hashlib
import json
import re
from urllib.parse import unquote, urlsplit

from tests.support.loopback import HANG, Loopback

NEW_SPACE_README = (
    b"---\ntitle: Space\nsdk: gradio\n---\n\n"
    b"Check out the configuration reference at "
    b"https://huggingface.co/docs/hub/spaces-config-reference\n"
)
REPO_PATH = re.compile(
    r"(?:/api)?(?:/models|/spaces)?/(?P<name>[^/]+/[^/]+)"
    r"(?:/(?P<action>\w+)(?:/[^/]+/?(?P<file>.*))?)?"
)


def reply(value, status=200):
    return status, json.dumps(value).encode(), {"Content-Type": "application/json"}


def revision(repo):
    return hashlib.sha1(repr(sorted(repo["files"].items())).encode()).hexdigest()


class StandInHub(Loopback):
    """The token `hf_NAME` belongs to NAME.

    `trouble` maps part of a path to a status, to None for a dropped connection, or to HANG.
    `unpaid_status`, if set, is the answer to a Space on any hardware but ZeroGPU.
    """

    def __init__(self):
        super().__init__()
        self.repos, self.tokens, self.trouble = {}, [], {}
        self.unpaid_status = None

    def answer(self, request):
        path = unquote(urlsplit(request.path).path)
        user = request.headers.get("Authorization", "").removeprefix("Bearer hf_")
        self.tokens.append(user)
        for part, trouble in self.trouble.items():
            if part in path:
                return trouble if trouble in (None, HANG) else reply({"error": "Trouble"}, trouble)
        if path == "/api/validate-yaml":
            return reply({})
        if path == "/api/repos/create":
            return self.create(json.loads(request.body), user)
        found = REPO_PATH.fullmatch(path)
        repo = found and self.repos.get(found["name"])
        own = bool(repo) and found["name"].startswith(f"{user}/")
        if not repo or (repo["private"] and not own):
            return (404 if user else 401), b"{}", {"X-Error-Code": "RepoNotFound"}
        if request.command == "POST" and not own:
            return reply({"error": "No rights"}, 403)
        return getattr(self, found["action"] or "describe")(request, repo, found)

    def create(self, asked, user):
        name = f"{asked['organization']}/{asked['name']}"
        is_space = asked.get("type") == "space"
        address = {"url": f"{self.url}/spaces/{name}" if is_space else f"{self.url}/{name}"}
        if user != asked["organization"]:
            return reply({"error": "No rights"}, 403 if user else 401)
        if is_space and self.unpaid_status and asked.get("hardware") != "zero-a10g":
            return reply({"error": "Subscribe"}, self.unpaid_status)
        if name in self.repos:
            return reply(address, 409)
        self.repos[name] = {
            "private": bool(asked.get("private")) or asked.get("visibility") == "private",
            "files": {"README.md": NEW_SPACE_README} if is_space else {},
            "sdk": asked.get("sdk"),
            "hardware": asked.get("hardware"),
        }
        return reply(address)

    def describe(self, request, repo, found):
        siblings = [{"rfilename": path, "size": len(body)} for path, body in repo["files"].items()]
        return reply(
            {
                "id": found["name"],
                "sha": revision(repo),
                "private": repo["private"],
                "siblings": siblings,
                "sdk": repo.get("sdk"),
                "runtime": self.runtime(repo),
            }
        )

    def runtime(self, repo):
        return {"stage": "RUNNING", "hardware": {"requested": repo.get("hardware")}}

    def hardware(self, request, repo, found):
        flavor = json.loads(request.body)["flavor"]
        if self.unpaid_status and flavor != "zero-a10g":
            return reply({"error": "Subscribe"}, self.unpaid_status)
        repo["hardware"] = flavor
        return reply(self.runtime(repo))

    def preupload(self, request, repo, found):
        regular = {"uploadMode": "regular", "shouldIgnore": False}
        asked = json.loads(request.body)["files"]
        return reply({"files": [{"path": each["path"], **regular} for each in asked]})

    def commit(self, request, repo, found):
        for line in map(json.loads, request.body.splitlines()):
            value = line["value"]
            if line["key"] == "header" and value.get("parentCommit") not in (None, revision(repo)):
                return reply({"error": "A commit has happened since"}, 412)
            if line["key"] == "file":
                repo["files"][value["path"]] = base64.b64decode(value["content"])
            if line["key"] == "deletedFile":
                del repo["files"][value["path"]]
        address = f"{self.url}/{found['name']}/commit/{revision(repo)}"
        return reply({"commitUrl": address, "commitOid": revision(repo)})

    def resolve(self, request, repo, found):
        body = repo["files"][found["file"]]
        etag = f'"{hashlib.sha1(body).hexdigest()}"'
        return 200, body, {"X-Repo-Commit": revision(repo), "ETag": etag}
