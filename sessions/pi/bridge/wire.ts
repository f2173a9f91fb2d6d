// The types of sessions/api/bridge.go, which documents them.

export const PROTOCOL = 3;
export const CODE_CONFIRM = 3;

export interface Tool {
  name: string;
  description: string;
  parameters: object;
}

export interface Setup {
  tools: Tool[] | null;
  commands: { name: string; description: string }[] | null;
  replace?: boolean;
  default_tools?: boolean;
  pinned?: string;
  skills?: string[];
  warning?: string;
}

export interface Claim {
  path: string;
  reason: string;
}

export type Moment = "ready" | "start" | "turn" | "settled" | "compacted" | "";

export interface Ending {
  aborted: boolean;
  error: string;
  text: string;
}

/** The parts of a report that belong to its moment. */
export interface Occasion {
  at: Moment;
  working?: boolean;
  ending?: Ending;
  unstarted?: boolean;
  skills?: string[];
}

export interface Usage {
  tokens: number;
  cost: number;
  estimated: boolean;
}

export interface Charge extends Usage {
  model: string;
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  turns: number;
  attended?: boolean;
}

export interface Verdict {
  block?: string;
}

export interface Delivery {
  id: string;
  kind: string;
  from: string;
  text: string;
  wake: boolean;
}

export interface Action {
  path: string;
  command: string;
  failed?: boolean;
}

export interface GuestKit {
  socket: string;
  setup: Setup;
}

export interface Orders {
  widget?: string[];
  held?: Claim[];
  messages: Delivery[] | null;
  abort: boolean;
  prompt?: string;
  briefing?: string;
  fleet_keys: boolean;
  warm: boolean;
}

export interface InputVerdict {
  handled: boolean;
  notice?: string;
  messages: Delivery[] | null;
}

export interface ToolResult {
  text: string;
  ids: string[] | null;
  terminate: boolean;
}

export interface Progress {
  id: string;
  text: string;
}
