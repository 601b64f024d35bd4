"""The class form, with a device, returning an image. Pillow needs no declaration."""

import io
from functools import reduce

from PIL import Image, ImageChops

from roadtest import Computer, Tool, ToolResult


class CompareWithReference(Tool):
    name = "compare_with_reference"
    description = (
        "Compare the screen with a reference image. Gives the percentage of pixels that differ, "
        "and the screen with those pixels in red."
    )
    input_schema = {
        "type": "object",
        "properties": {"reference": {"type": "string", "description": "The path of a PNG file."}},
        "required": ["reference"],
    }

    def __init__(self, computer: Computer):
        self.computer = computer

    def invoke(self, input):
        screen = Image.open(io.BytesIO(self.computer.screenshot())).convert("RGB")
        reference = Image.open(input["reference"]).convert("RGB").resize(screen.size)
        distance = reduce(ImageChops.lighter, ImageChops.difference(screen, reference).split())
        differs = distance.point(lambda value: 255 if value else 0)
        percent = 100 * differs.histogram()[255] / (screen.width * screen.height)
        screen.paste("red", mask=differs)
        return ToolResult.from_text_and_image(
            f"{percent:.2f}% of the pixels differ from the reference (marked red).", screen
        )
