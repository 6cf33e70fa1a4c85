import { expect, it } from "vitest";
import { htmlToText } from "./html-to-text.ts";

const read = (html) => htmlToText(html, "https://site.example/docs/");

it.each([
  ["the title and headings", "<title> A &amp;\nB </title><h2>Up</h2><p>one<br>two", "Title: A & B\n\n## Up\none\ntwo"],
  ["absolute links", 'See<a href="../a"> this </a>now', "See [this](https://site.example/a) now"],
  ["links from the base", '<base href="/v2/"><a href="a">A</a>', "[A](https://site.example/v2/a)"],
  ["the text of useless links", '<a href="#top">Top</a> <a href="javascript:go()">Go</a>', "Top Go"],
  ["a linked card", '<a href="/a"><h3>A</h3><p>$5</p></a>', "### A\n$5\n(https://site.example/a)"],
  ["nested lists", "<ol start=3><li>a<ul><li>b<li>c</ul><li hidden>x<li>d</ol>", "3. a\n  - b\n  - c\n4. d"],
  ["indented code", "<pre>if a:\n  <span>b</span><span>c</span></pre>", "```\nif a:\n  bc\n```"],
  ["neighbours apart", "<span>API</span><span>Down</span> <b>W</b><i>ord</i>", "API Down Word"],
  ["old prices and cents", "<s>$20</s>$9<sup>99</sup>", "~~$20~~ $9^99"],
  ["icons", '<img alt="Yes"><i aria-label="No"></i><svg><title>Maybe</title></svg>', "Yes No Maybe"],
  [
    "form state",
    "<input type=checkbox checked>a<select><option>S<option selected>M</select>",
    "[x] a (S) (M, selected)",
  ],
  ["navigation last", "<nav>Home</nav><p>News", "News\n\nNavigation:\nHome"],
  ["streamed sections", '<body style="display:none"><div hidden id="S:1">Late</div>', "Late"],
  ["frames", '<iframe src="/status">no frames</iframe>', "Embedded page: https://site.example/status"],
  [
    "empty and spanning cells in their columns",
    "<table><tr><th>Plan<th>EU<th>US<tr><td rowspan=2>Pro<td><td>a|b<tr><td colspan=2><p>$5<p>net</table>",
    "| Plan | EU | US |\n|---|\n| Pro | | a\\|b |\n| Pro | $5; net | $5; net |",
  ],
  ["a table inside a layout", "<table><tr><td>Menu<td><table><tr><td>a<td>b</table></table>", "Menu\n| a | b |"],
])("keeps %s", (_, html, text) => {
  expect(read(html)).toBe(text);
});

it("leaves out what is not shown", () => {
  const hidden = `<style>x</style><template>x</template><!--x--><p hidden>x<p style="color:red; DISPLAY: none">x</p>
    <input type=hidden value=x><dialog>x</dialog><noscript>Enable JavaScript</noscript>`;
  expect(read(`${hidden}shown`)).toBe("shown");
});

it("warns when scripts may fill a nearly empty page", () => {
  expect(read("Loading<script>x</script>")).toBe("Loading\n\n(JavaScript was not run; a browser may show more.)");
});

it("says where an empty page forwards to", () => {
  expect(() => read('<meta http-equiv="Refresh" content="0; URL=/new">')).toThrow("https://site.example/new");
});
