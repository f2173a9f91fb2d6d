package sessions

import "time"

// The senders and recipients that are not members.
const (
	Lead   = "lead"  // the Pi session that owns the team session
	Person = "you"   // a person at the CLI or the UI
	Engine = "pimux" // pimux itself
	All    = "all"   // every member
)

// MessageKind says what a message is for. It is stored with the message in Pi's transcript too.
type MessageKind string

// The kinds of message.
const (
	KindTask     MessageKind = "task"     // opens a run of a task, with the dependencies' handoffs
	KindSteer    MessageKind = "steer"    // from a person or the lead
	KindChat     MessageKind = "chat"     // between agents
	KindQuestion MessageKind = "question" // from a member that waits for the answer
	KindNotice   MessageKind = "notice"   // a reminder or a warning from pimux
	KindResult   MessageKind = "result"   // tells the lead of the session's end; the report replaces its text on delivery
)

// MessageState is how far a message has come.
type MessageState string

// A message is delivered once it is in the recipient's transcript. It fails when it no longer can be.
const (
	Queued        MessageState = "queued"
	Delivered     MessageState = "delivered"
	Undeliverable MessageState = "failed"
)

// A Message is text for one member or for the lead.
type Message struct {
	ID    string       `json:"id"`
	Kind  MessageKind  `json:"kind"`
	From  string       `json:"from"`
	To    string       `json:"to"`
	Text  string       `json:"text"`
	State MessageState `json:"state"`
	Time  time.Time    `json:"time"`
	// Reader, if set, is the id of the one Pi session that the message is for.
	Reader string `json:"reader,omitempty"`
	// Later holds the message until the recipient would otherwise finish.
	Later bool `json:"later,omitempty"`
	// Quiet puts the message into the conversation without starting a model request.
	Quiet bool `json:"quiet,omitempty"`
	// Nth numbers the messages of a script, from 1, so that a second start sends none again.
	Nth int `json:"nth,omitempty"`
	// Error says why the message failed.
	Error string `json:"error,omitempty"`
}
