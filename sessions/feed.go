package sessions

import (
	"cmp"
	"time"

	"pimux/teams/graph"
)

// EventKind says what an entry of the feed is about.
type EventKind string

// The kinds of entry. The first three are derived from the records' changes, and the rest are
// stored as they are.
const (
	EventSession  EventKind = "session"
	EventTask     EventKind = "task"
	EventMessage  EventKind = "message"
	EventJoin     EventKind = "join"
	EventLeave    EventKind = "leave"
	EventEdit     EventKind = "edit"
	EventCommit   EventKind = "commit"
	EventTest     EventKind = "test"
	EventReserve  EventKind = "reserve"
	EventRelease  EventKind = "release"
	EventPhase    EventKind = "phase"
	EventLog      EventKind = "log"
	EventRetry    EventKind = "retry"
	EventCheck    EventKind = "check"
	EventApproval EventKind = "approval"
	EventWarning  EventKind = "warning"
)

// An Event is something that happened and changes no state.
type Event struct {
	Kind EventKind `json:"kind"`
	Who  string    `json:"who"`
	Text string    `json:"text"`
}

// An Entry is one line of a session's feed. Seq counts from 1 and never changes.
type Entry struct {
	Session string    `json:"session"`
	Seq     int       `json:"seq"`
	Time    time.Time `json:"time"`
	Event
	// Task and Status are set for EventTask, and Status for EventSession.
	Task   string       `json:"task,omitempty"`
	Status graph.Status `json:"status,omitempty"`
	// Message, To and State are set for EventMessage. State is the present one.
	Message string       `json:"message,omitempty"`
	To      string       `json:"to,omitempty"`
	State   MessageState `json:"state,omitempty"`
}

const eventText = 500

// The feed is a reading of the records, made the same way live and in a replay.
type feed struct {
	entries []Entry
	told    map[string]graph.Status // by task, and under "" for the session
}

// Note adds an event to the feed.
func (s *State) Note(kind EventKind, who, text string) {
	s.pending.Events = append(s.pending.Events, Event{kind, who, Clip(text, eventText)})
}

// addToFeed reads a record that has been applied.
func (s *State) addToFeed(r Record) {
	add := func(e Entry) {
		e.Session, e.Seq, e.Time = s.ID, len(s.entries)+1, r.Time
		s.entries = append(s.entries, e)
	}
	session := func() {
		if status := s.Graph.Status(); s.Graph.Len() > 0 && s.told[""] != status {
			s.told[""] = status
			add(Entry{Event: Event{EventSession, Engine, Clip(s.Goal, eventText)}, Status: status})
		}
	}
	if s.Running() {
		session()
	}
	for _, e := range r.Events {
		add(Entry{Event: e})
	}
	for _, m := range r.Messages {
		if m.From != Engine {
			add(Entry{Event: Event{EventMessage, m.From, m.Text}, Message: m.ID, To: m.To})
		}
	}
	for _, t := range r.Tasks {
		if cmp.Or(s.told[t.ID], graph.Waiting) != t.Status {
			s.told[t.ID] = t.Status
			text := Clip(cmp.Or(t.Error, t.Reason, t.Summary), eventText)
			if t.Status == graph.Running {
				text = "" // it would be about an earlier run
			}
			add(Entry{Event: Event{EventTask, t.Member, text}, Task: t.ID, Status: t.Status})
		}
	}
	session()
}

// Feed returns the entries after a sequence number.
func (s *State) Feed(after int) []Entry {
	entries := append([]Entry{}, s.entries[min(max(after, 0), len(s.entries)):]...)
	for i, e := range entries {
		if e.Kind == EventMessage {
			entries[i].State = s.byID[e.Message].State
		}
	}
	return entries
}

// FeedLen is the sequence number of the last entry.
func (s *State) FeedLen() int { return len(s.entries) }
