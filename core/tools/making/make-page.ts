import { z } from "zod";
import { defineTool } from "../tool.ts";
import { attach, nameInput } from "./attach.ts";

export const makePage = defineTool({
  name: "make_page",
  description: "Attach a static web page as an HTML file. Nothing is published.",
  effect: "draft",
  input: z.object({ name: nameInput, html: z.string().trim().min(1).describe("The whole document") }),
  run: ({ name, html }, _signal, context) =>
    attach({ name, extension: "html", mediaType: "text/html", bytes: Buffer.from(html) }, context),
});
