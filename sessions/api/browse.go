package api

import (
	"pimux/sessions/history"
	"pimux/sessions/transcript"
	"pimux/sessions/view"
)

// The commands through which the screen looks back, so that it needs no file of a session.
var (
	SessionsList = define[None, []view.Session](Command{
		Name: "sessions list", Who: Person, Summary: "List the sessions, live and stored, newest first",
	})
	// SessionsResolve fails unless exactly one session's id starts with the given text.
	SessionsResolve = define[SessionArgs, string](Command{Name: "sessions resolve", Who: Person, Summary: "Complete a session's id"})
	SessionsSearch  = define[SessionsSearchArgs, Hits](Command{Name: "sessions search", Who: Person, Summary: "Find text in conversations"})
	SessionsStats   = define[Scope, history.Stats](Command{Name: "sessions stats", Who: Person, Summary: "Count what sessions have spent"})

	// TranscriptFollow answers a follower's first call with the end of a conversation, its second with all of it, and each
	// later one once the file has changed. A follower has one call open at a time.
	TranscriptFollow   = define[FollowArgs, Outline](Command{Name: "transcript follow", Who: Person, Summary: "Wait for a conversation's next outline"})
	TranscriptUnfollow = define[FollowArgs, None](Command{Name: "transcript unfollow", Who: Person, Summary: "Stop following a conversation"})
	// TranscriptRead gives the blocks of each item.
	TranscriptRead = define[ItemsArgs, [][]transcript.Block](Command{Name: "transcript read", Who: Person, Summary: "Read part of a conversation"})
	// TranscriptFind gives the index of the first of the items that has a match, or -1.
	TranscriptFind = define[FindArgs, int](Command{Name: "transcript find", Who: Person, Summary: "Find text in part of a conversation"})
)

// A Scope names sessions by their whole ids. Without any it means all.
type Scope struct {
	Sessions []string `json:"sessions,omitempty" is:"local"`
}

// SessionsSearchArgs are the arguments of SessionsSearch.
type SessionsSearchArgs struct {
	Scope
	Text string `json:"text" is:"argv"`
	// Limit, if not zero, replaces history.MaxHits.
	Limit int `json:"limit,omitempty"`
}

// Hits are the first matches of a search.
type Hits struct {
	Hits []history.Hit `json:"hits"`
	More bool          `json:"more,omitempty"`
	// Problem names the transcripts that could not be searched.
	Problem string `json:"problem,omitempty"`
}

// FollowArgs are the arguments of TranscriptFollow and TranscriptUnfollow.
type FollowArgs struct {
	// Follower is an id that the client makes up, and gives with each call.
	Follower string `json:"follower"`
	// Path is that of the transcript on the server's machine. It need not exist yet.
	Path string `json:"path"`
	// Through, if positive, asks for the branch that has the entry at this offset.
	Through int64 `json:"through,omitempty"`
}

// An Outline is the places of a conversation's items, without their content.
type Outline struct {
	// Keep is how many items of the follower's last outline still hold. Items follow them, in the form of transcript.Pack.
	Keep  int    `json:"keep"`
	Items []byte `json:"items"`
	// Reopened says that what has been read of the file so far no longer holds.
	Reopened bool `json:"reopened,omitempty"`
	// Whole is false for the end of a conversation. Aside marks a branch that the conversation has left.
	Whole bool `json:"whole,omitempty"`
	Aside bool `json:"aside,omitempty"`
	// Problem says why there are no items, or why they will not be kept up to date.
	Problem string `json:"problem,omitempty"`
}

// ItemsArgs name some items of an Outline.
type ItemsArgs struct {
	Path  string `json:"path"`
	Items []byte `json:"items" is:"local"`
}

// FindArgs are the arguments of TranscriptFind.
type FindArgs struct {
	ItemsArgs
	Text string `json:"text"`
	// Hidden also searches what Pi does not show.
	Hidden bool `json:"hidden,omitempty"`
}
