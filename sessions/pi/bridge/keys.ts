// ↓ and ← in the lead's empty prompt.

import type { TUI } from "@earendil-works/pi-tui";
import type { Link } from "./link.ts";

// A press without modifiers, in the legacy and kitty encodings. 65, 129 and 193 carry only lock keys.
const DOWN_OR_LEFT = /^(?:O|\[(?:1(?:;(?:1|65|129|193)(?::1)?)?)?)[BD]$/;

export function watchFleetKeys(link: Link): void {
  const { ui } = link.ctx;
  // A widget's factory is the only place where Pi hands out its TUI.
  let tui: TUI | undefined;
  ui.setWidget("pimux", (given) => {
    tui = given;
    return { render: () => [], invalidate: () => {} };
  });
  ui.setWidget("pimux", undefined);

  ui.onTerminalInput((data) => {
    if (!link.fleetKeys || data[0] !== "\x1b" || !DOWN_OR_LEFT.test(data.slice(1))) return undefined;
    // The prompt is also empty while a menu has the focus, and then the arrows are the menu's.
    const focused = (tui as { getFocusedComponent?: () => object | null } | undefined)?.getFocusedComponent?.();
    if (!focused || !("insertTextAtCursor" in focused) || ui.getEditorText() !== "") return undefined;
    link.server.call("fleet", {}).catch(() => {});
    return { consume: true };
  });
}
