"""Joining a tab to Gradio: its components, and an endpoint for each kind of action."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr
from gradio.blocks import Block, BlockContext

from app.tabs.events import Shown
from app.tabs.tab import Tab
from app.widgets.components import channel

_AT_ONCE = 3  # actions of one pool, across all visitors
_QUICK = "act"  # the route of all actions that have no pool


def mount(tab: Tab, key: gr.BrowserState) -> None:
    """Lay out `tab`, and answer its actions. `key` holds the id of the browser's workspace."""
    routes = {act: act if action.pool else _QUICK for act, action in tab.actions.items()}
    with gr.Tab(tab.title), gr.Column(elem_id=f"{tab.name}-tab", elem_classes="gs-tab") as root:
        tab.lay_out()
        components = {str(each.elem_id): each for each in _descendants(root) if each.elem_id}
        sender = channel(tab.name, routes)
    panels = {name: each for name, each in components.items() if isinstance(each, gr.HTML)}

    def updates(shown: Shown) -> dict[Any, Any]:
        reply = shown.pop("reply", None)
        made = {
            panels[name]: value if isinstance(value, str) else gr.update(**value)
            for name, value in shown.items()
        }
        if reply is None:
            return made or gr.skip()
        file = reply.get("download")
        if file:
            path = sender.move_resource_to_block_cache(file)
            reply["download"] = {"path": path, "name": file.name}
        return made | {sender: gr.update(reply=reply)}

    def endpoint(route: str) -> Callable[..., Any]:
        def check(sent: Any) -> Any:
            """An action that is sent by another's route would slip past the limit of its pool."""
            is_right = isinstance(sent, dict) and routes.get(str(sent.get("act"))) == route
            return sent if is_right else None

        def at_once(event: gr.EventData, key: object) -> dict[Any, Any]:
            (shown,) = map(updates, tab.respond(key, check(event._data)))
            return shown

        def queued(
            event: gr.EventData, login: gr.OAuthToken | None, key: object, *files: Any
        ) -> Iterator[dict[Any, Any]]:
            token = login.token if login else None
            yield from map(updates, tab.respond(key, check(event._data), files, token))

        return at_once if route == _QUICK else queued

    failed = f"() => {{ window.dispatchEvent(new Event('graphshot-failed-{tab.name}')); }}"
    for route in dict.fromkeys(routes.values()):
        action = tab.actions.get(route)
        getattr(sender, route)(
            endpoint(route),
            [key, *(components[name] for name in (action.files if action else ()))],
            [*panels.values(), sender],
            api_name=f"{tab.name}_{route}",
            api_visibility="private",
            show_progress="hidden",
            trigger_mode="multiple",
            queue=action is not None,
            concurrency_id=action.pool if action else None,
            concurrency_limit=_AT_ONCE if action else None,
        ).failure(None, js=failed)


def _descendants(block: Block) -> Iterator[Block]:
    for child in block.children if isinstance(block, BlockContext) else ():
        yield child
        yield from _descendants(child)
