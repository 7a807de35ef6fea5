"""Optional rewording of reasons by a language model.

The model sees templates alone. Titles, searches, counts and ids never reach it, and so can neither leak nor instruct.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from studypath.errors import StudypathError, missing_extra
from studypath.explanations.faithful import faithful
from studypath.explanations.results import Reason
from studypath.settings import polish_key

Messages = list[dict[str, str]]

_INSTRUCTION = (
    "Reword the user's sentence so that it reads smoothly, in the same language. Change few words, and keep their "
    "order and meaning. Copy each marker such as {source} exactly. Reply with the sentence alone."
)
_EXAMPLES = {
    "It needs {needed}, taught in {source}.": "This one also requires {needed}, taught in {source}.",
    "{count} learners took this soon after {source}.": "{count} students chose it shortly after {source}.",
}
_MOST_TOKENS, _MOST_BYTES, _TIMEOUT_SECONDS = 60, 1 << 20, 60


class Polisher:
    """`model` is a name on the Hugging Face hub or a folder; with `server`, it is a model of that server.

    `server` is the base URL of an OpenAI-compatible API, such as `http://localhost:11434/v1`. Its `key` defaults to
    STUDYPATH_POLISH_KEY. Each template is sent once in a polisher's life.
    """

    def __init__(self, model: str, server: str | None = None, key: str | None = None) -> None:
        self._ask = _local(model) if server is None else _remote(model, server, polish_key(key))
        self._rewrites: dict[str, str] = {}

    def polished(self, reason: Reason) -> Reason:
        template = self._rewritten(reason.template)
        return replace(reason, text=template.format(**reason.slots), template=template)

    def _rewritten(self, template: str) -> str:
        if template not in self._rewrites:
            messages = [{"role": "system", "content": _INSTRUCTION}]
            for given, wanted in _EXAMPLES.items():
                messages += [{"role": "user", "content": given}, {"role": "assistant", "content": wanted}]
            rewrite = self._ask([*messages, {"role": "user", "content": template}]).strip().strip('"')
            same_slots = re.findall(r"{\w+}", rewrite) == re.findall(r"{\w+}", template)
            brief = len(rewrite) <= 2 * len(template)
            self._rewrites[template] = rewrite if brief and same_slots and faithful(template, rewrite) else template
        return self._rewrites[template]


def _remote(model: str, server: str, key: str | None) -> Callable[[Messages], str]:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    if not re.match(r"https?://[^/]", server):
        raise StudypathError(
            f"The polishing server must be a URL that starts with http:// or https://, not {server!r}."
        )

    def ask(messages: Messages) -> str:
        body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": _MOST_TOKENS}
        try:
            url = f"{server.rstrip('/')}/chat/completions"
            request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
            if key:
                request.add_unredirected_header("Authorization", f"Bearer {key}")
            with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                answer = response.read(_MOST_BYTES)
        except (OSError, HTTPException, ValueError) as error:
            raise StudypathError(f"The polishing server {server} failed: {error}") from error
        try:
            return str(json.loads(answer)["choices"][0]["message"]["content"])
        except (ValueError, LookupError, TypeError) as error:
            raise StudypathError(f"The polishing server {server} did not answer with a chat completion.") from error

    return ask


def _local(model: str) -> Callable[[Messages], str]:
    if not (find_spec("torch") and find_spec("transformers")):
        raise missing_extra("neural", "Polishing with a local model")
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(model)
        network: Any = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise StudypathError(f"The polishing model {model} could not be loaded: {cause}") from error
    if not tokenizer.chat_template:
        raise StudypathError(f"The polishing model {model} is not a chat model. Choose one that is instruction-tuned.")

    def ask(messages: Messages) -> str:
        prompt: Any = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        tokens = network.generate(**prompt, max_new_tokens=_MOST_TOKENS, do_sample=False)[0]
        return str(tokenizer.decode(tokens[prompt["input_ids"].shape[1] :], skip_special_tokens=True))

    return ask
