package sessions

import (
	"crypto/rand"
	"encoding/hex"
	"errors"

	"pimux/teams/graph"
)

// This file holds the names that the rules, the views and package store share.

// NewID returns a random session id.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// Outside is the id of the project's one session without tasks. It holds the messages and the feed of
// agents that are in no team, and is never listed.
const Outside = ".lobby"

// ServerLost is the error of tasks that were open when their server ended without a word.
const ServerLost = "the server ended while the task was open"

// Unknown is the status of a session whose state cannot be read.
const Unknown graph.Status = "unknown"

// ErrForeign marks a session folder that pimux did not write, and so never changes.
var ErrForeign = errors.New("another tool wrote it, so it can only be read")

// ErrUntrusted is the refusal of any change to a session that cannot be shown to be the user's own.
var ErrUntrusted = errors.New("may have come with the project's files, so it can only be read; if it is yours, run `pimux trust`")

// ErrImported is the refusal of any change to an imported session.
var ErrImported = errors.New("was imported, so it can only be read")

// ArtifactsDir is the folder, in a session's, that holds the outputs of its tasks.
const ArtifactsDir = "artifacts"

// TranscriptExt ends the name of a member's conversation.
const TranscriptExt = ".jsonl"

// Undelivered returns the messages that are still queued, oldest first.
func (s *State) Undelivered() (queued []Message) {
	for _, m := range s.messages {
		if m.State == Queued {
			queued = append(queued, *m)
		}
	}
	return queued
}
