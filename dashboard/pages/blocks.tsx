import type { Child, FC } from "hono/jsx";
import type { Block, Inline } from "../../core/delivery/message.ts";

const TAGS = { strong: "strong", emphasis: "em", strike: "s" } as const;

function inline(node: Inline): Child {
  if (typeof node === "string") return node;
  if (node.type === "code") return <code>{node.text}</code>;
  if (node.type === "link") {
    return (
      <a href={node.url} rel="noopener noreferrer" target="_blank">
        {node.children.map(inline)}
      </a>
    );
  }
  const Tag = TAGS[node.type];
  return <Tag>{node.children.map(inline)}</Tag>;
}

function block(node: Block): Child {
  switch (node.type) {
    case "paragraph":
      return <p>{node.children.map(inline)}</p>;
    case "note":
      return <p class="note">{node.children.map(inline)}</p>;
    case "heading":
      return <h3>{node.children.map(inline)}</h3>;
    case "quote":
      return <blockquote>{node.blocks.map(block)}</blockquote>;
    case "code":
      return <pre>{node.text}</pre>;
    case "rule":
      return <hr />;
    case "list": {
      const items = node.items.map((item) => <li>{item.map(block)}</li>);
      return node.start === undefined ? <ul>{items}</ul> : <ol start={node.start}>{items}</ol>;
    }
    case "table":
      return (
        <table>
          {node.rows.map((row, index) => (
            <tr>{row.map((cell) => (index === 0 ? <th>{cell.map(inline)}</th> : <td>{cell.map(inline)}</td>))}</tr>
          ))}
        </table>
      );
  }
}

/** The message tree as HTML. */
export const Blocks: FC<{ blocks: Block[] }> = ({ blocks }) => <div class="prose">{blocks.map(block)}</div>;
