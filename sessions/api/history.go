package api

// The commands that read transcripts. They work without a server.
var (
	Show = define[ShowArgs, None](Command{
		Name: "show", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Read a member's conversation, or any Pi session file",
	})
	Search = define[SearchArgs, None](Command{
		Name: "search", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Find text in the conversations of all sessions",
	})
	Stats = define[StatusArgs, None](Command{
		Name: "stats", Group: GroupSessions, Who: Anyone, Local: true,
		Summary: "Show tokens, cost, turns and time, and what ran when",
	})
)

// ShowArgs are the arguments of Show: a file, or a session and one of its members.
type ShowArgs struct {
	Target string `json:"target" cli:"ID|FILE" is:"local"`
	Member string `json:"member,omitempty" cli:"[MEMBER]"`
	Find   string `json:"find,omitempty" cli:"--find" jsonschema:"open the view at the first match of this text"`
	All    bool   `json:"all,omitempty" cli:"--all" jsonschema:"also print what Pi hides, such as the system prompt"`
}

// SearchArgs are the arguments of Search.
type SearchArgs struct {
	Text    string `json:"text" cli:"TEXT..."`
	Session string `json:"session_id,omitempty" cli:"--session" jsonschema:"search only this session"`
	Limit   Count  `json:"limit,omitempty" cli:"--limit" jsonschema:"the most hits to print (default 1000)"`
}
