"""What an endpoint is sent for a case: the value of each placeholder in its request."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evalcore.records.cell_values import json_value
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoint_templates import AS_JSON, placeholders
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.questions import template_names
from evalcore.records.text import find_name, fold, listing
from evalcore.records.whole_question import Question

if TYPE_CHECKING:
    from evalcore.jobs.planning.prompts import PromptBuilder

MESSAGES, HISTORY, SYSTEM, TOOLS = "messages", "history", "system", "tools"
OWN_NAMES = (MESSAGES, HISTORY, SYSTEM, TOOLS)
"""The names that an endpoint can use beside those that a prompt can."""
