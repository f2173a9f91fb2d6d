package sessions

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"
)

// A Receipt moves a message out of the queue.
type Receipt struct {
	ID    string       `json:"id"`
	State MessageState `json:"state"`
	Error string       `json:"error,omitempty"`
}

// The mailbox indexes messages so that delivering one costs the same however many went before.
type mailbox struct {
	messages []*Message
	byID     map[string]*Message
	queues   map[string][]*Message // by recipient, oldest first
}

func newMailbox() mailbox {
	return mailbox{byID: map[string]*Message{}, queues: map[string][]*Message{}}
}

func (b *mailbox) file(m Message) {
	b.messages, b.byID[m.ID] = append(b.messages, &m), &m
	b.queues[m.To] = append(b.queues[m.To], &m)
}

func (b *mailbox) mark(r Receipt) {
	if m := b.byID[r.ID]; m != nil {
		m.State, m.Error = r.State, r.Error
		b.queues[m.To] = slices.DeleteFunc(b.queues[m.To], func(queued *Message) bool { return queued == m })
	}
}

// Message returns the message with this id, or nil.
func (b *mailbox) Message(id string) *Message { return b.byID[id] }

// NewestMessages yields copies of all messages, newest first.
func (b *mailbox) NewestMessages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for _, m := range slices.Backward(b.messages) {
			if !yield(*m) {
				return
			}
		}
	}
}

// Queue returns copies of the messages that have not reached a recipient, oldest first.
func (b *mailbox) Queue(to string) []Message {
	var queue []Message
	for _, m := range b.queues[to] {
		queue = append(queue, *m)
	}
	return queue
}

// checkMessage refuses a text that is not sound, or that one of the recipients has no room for.
func (b *mailbox) checkMessage(text string, recipients ...string) error {
	if err := checkText("the message", text); err != nil {
		return err
	}
	if len(text)*len(recipients) > MaxQueuedText {
		return fmt.Errorf("the message is %d KiB for each of %d members; the limit for all together is %d MiB", len(text)>>10, len(recipients), MaxQueuedText>>20)
	}
	for _, to := range recipients {
		size := len(text)
		for _, m := range b.queues[to] {
			size += len(m.Text)
		}
		if len(b.queues[to]) >= MaxQueued || size > MaxQueuedText {
			return refuse("%s has %d messages waiting; the limit is %d, or %d MiB", to, len(b.queues[to]), MaxQueued, MaxQueuedText>>20)
		}
	}
	return nil
}

// post queues a message. Its id is unique among sessions, since the lead hears from several.
func (s *State) post(m Message, now time.Time) Message {
	m.ID, m.State, m.Time = fmt.Sprintf("%s:%d", s.ID, len(s.messages)+1), Queued, now
	if s.ID == Outside { // one that was deleted and made again must not repeat the ids in a transcript
		m.ID += "." + strconv.FormatInt(s.Created.UnixMilli(), 36)
	}
	s.file(m)
	s.pending.Messages = append(s.pending.Messages, m)
	return m
}

func (s *State) settle(r Receipt) {
	s.mark(r)
	s.pending.Receipts = append(s.pending.Receipts, r)
}

// withdraw fails the queued messages for a recipient that match.
func (s *State) withdraw(to, why string, match func(Message) bool) {
	for _, m := range s.Queue(to) {
		if match(m) {
			s.settle(Receipt{m.ID, Undeliverable, why})
		}
	}
}

// Received marks the messages that a recipient's transcript holds. That also corrects a message
// that was withdrawn after it had arrived, which a crash can hide.
func (s *State) Received(to string, ids []string) {
	for _, id := range ids {
		if m := s.byID[id]; m != nil && m.To == to && m.State != Delivered {
			s.settle(Receipt{ID: id, State: Delivered})
			if !m.Quiet {
				s.Heard(to)
			}
		}
	}
}
