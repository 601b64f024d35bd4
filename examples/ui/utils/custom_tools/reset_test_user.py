"""The class form, async, with a secret."""

import os
from urllib.parse import quote

import aiohttp

from roadtest import Tool, ToolResult


class ResetTestUser(Tool):
    name = "reset_test_user"
    description = "Empty a test user's cart and order history, through the shop's admin API."
    input_schema = {
        "type": "object",
        "properties": {"username": {"type": "string"}},
        "required": ["username"],
    }

    def use_secrets(self, secrets):
        self.api_key = secrets.get("ADMIN_API_KEY", "")

    async def invoke(self, input):
        user = input["username"]
        url = f"{os.environ['ROADTEST_URL'].rstrip('/')}/api/users/{quote(user, safe='')}/reset"
        async with aiohttp.request("POST", url, headers={"X-Api-Key": self.api_key}) as response:
            if not response.ok:
                return ToolResult.error(f"The admin API answered {response.status}.")
        return f"{user} was reset."
