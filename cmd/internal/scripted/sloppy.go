package scripted

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

// SlipKind is one way in which a real model or its provider falls short of a script.
type SlipKind string

// The kinds of slip.
const (
	Strings     SlipKind = "strings"      // numbers, booleans and lists come as strings
	Empties     SlipKind = "empties"      // optional arguments come as "", 0, [] or null
	Repeated    SlipKind = "repeated"     // one of pimux's tools is called twice in a reply
	Parallel    SlipKind = "parallel"     // a harmless call comes beside the scripted ones
	PlainText   SlipKind = "plain text"   // a member writes where it should call
	NoCall      SlipKind = "no call"      // and the reminder does not make it call team_finish either
	FinishAgain SlipKind = "finish again" // asked to go on after team_finish, it calls that again without the handoff
	CutStream   SlipKind = "cut stream"
	RateLimited SlipKind = "rate limited"
)

// Slip is one slip that was made.
type Slip struct {
	Who     string
	Step    int // how many replies the script had given in that conversation
	Kind    SlipKind
	Calls   []ToolCall // as they were sent
	Refusal string     // a tool's error about slipped arguments, which made the model try again
}

const (
	slipChance        = 0.6
	troubleChance     = 0.15
	moreTroubleChance = 0.5
	// Pi's two retries carry the lead through. A member's third failure in a row is for pimux to handle.
	leadTroubles, memberTroubles = 2, 3
)

// A real model sees from a result's words that it is an error. This one is told by an extension, since OpenAI's formats
// have no field for it. The mark is in no transcript, and in no Message.
const (
	failedMark      = "[failed] "
	failedExtension = `export default function (pi) {
  pi.on("context", ({ messages }) => {
    for (const { role, isError, content } of messages) {
      if (role === "toolResult" && isError && content[0]?.type === "text") content[0].text = "` + failedMark + `" + content[0].text;
    }
    return { messages };
  });
}
`
)

// Sloppy makes the model slip as real ones do, under every script, for the Pis that start from now on with the config
// folder. A script still sees a conversation without slips, and is asked once for each reply that it gives. Requests
// has what Pi really sent. The slips depend on the seed and on each conversation alone, not on how they interleave.
func (m *Model) Sloppy(dir string, seed int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sloppy = newSloppy(seed)
	return writeExtension(dir, "mark-failed-calls", failedExtension)
}

// Slips returns the slips so far, by who made them and then in order.
func (m *Model) Slips() []Slip {
	m.mu.Lock()
	s := m.sloppy
	m.mu.Unlock()
	if s == nil {
		return nil
	}
	return s.made()
}

type sloppy struct {
	seed int

	mu            sync.Mutex
	conversations map[[2]string]*conversation // by who asks, and the first message
	slips         []Slip
}

func newSloppy(seed int) *sloppy {
	return &sloppy{seed: seed, conversations: map[[2]string]*conversation{}}
}

func (s *sloppy) wrap(script Script) Script {
	return func(r Request) Reply {
		if len(r.Messages) == 0 {
			return script(r)
		}
		return s.conversationOf(r).answer(r, script)
	}
}

func (s *sloppy) conversationOf(r Request) *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := [2]string{r.Who(), r.Messages[0].Text}
	if s.conversations[key] == nil {
		s.conversations[key] = &conversation{sloppy: s, who: r.Who(), followUps: map[int]bool{}, hidden: map[place]bool{}}
	}
	return s.conversations[key]
}

func (s *sloppy) record(slip Slip) (index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slips = append(s.slips, slip)
	return len(s.slips) - 1
}

func (s *sloppy) recordRefusal(index int, words string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slips[index].Refusal = words
}

func (s *sloppy) made() []Slip {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(s.slips), func(a, b Slip) int { return cmp.Compare(a.Who, b.Who) })
}

// conversation stands between one Pi and its script.
type conversation struct {
	sloppy *sloppy
	who    string

	mu       sync.Mutex
	step     int      // replies that the script has given
	requests int      // since the latest of them
	troubles int      // failed requests in a row
	reminded bool     // pimux reminds a member once in a task
	last     *attempt // the latest reply, if it slipped

	// What the script must not see:
	followUps map[int]bool // the turns that made up for a slip
	hidden    map[place]bool
}

// place names a message by the turn of the reply before it, and its index after that reply.
type place struct{ turn, index int }

// attempt is a scripted reply that went out with a slip.
type attempt struct {
	scripted Reply
	slip     slipped
	turn     int
	record   int // its index among the slips
}

func (c *conversation) answer(r Request, script Script) Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests++
	dice := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendln(nil, c.sloppy.seed, c.who, c.step, c.requests))))
	if trouble, ok := c.trouble(dice); ok {
		return trouble
	}
	last := c.last
	c.last = nil
	if last != nil && r.Turn == last.turn+1 { // else Pi never kept that reply
		if reply, ok := c.followUp(last, r.Unanswered(), dice); ok {
			c.followUps[r.Turn] = true
			return reply
		}
	}
	reply := script(c.withoutSlips(r))
	c.step++
	c.requests = 0
	return c.slip(r, reply, dice)
}

func (c *conversation) record(kind SlipKind, calls ...ToolCall) int {
	return c.sloppy.record(Slip{Who: c.who, Step: c.step, Kind: kind, Calls: calls})
}

func (c *conversation) trouble(dice *rand.Rand) (Reply, bool) {
	chance, most := troubleChance, memberTroubles
	if c.troubles > 0 {
		chance = moreTroubleChance
	}
	if c.who == Lead {
		most = leadTroubles
	}
	if dice.Float64() >= chance || c.troubles == most {
		c.troubles = 0
		return Reply{}, false
	}
	c.troubles++
	if coin(dice) {
		c.record(RateLimited)
		return RateLimit(time.Second), true
	}
	c.record(CutStream)
	return Say("Let me start by").Ending(Cut), true
}

func (c *conversation) slip(r Request, reply Reply, dice *rand.Rand) Reply {
	if len(reply.Calls) == 0 || reply.Status != 0 || reply.End != Complete {
		return reply
	}
	kinds := []SlipKind{Strings, Empties, Repeated, Parallel}
	if c.who != Lead && !c.reminded { // nothing reminds the lead
		kinds = append(kinds, PlainText)
	}
	slip, ok := chooseSlip(kinds, reply, r.Tools, dice)
	c.reminded = (c.reminded || slip.kind == PlainText) && !slices.ContainsFunc(reply.Calls, endsRun)
	if !ok {
		return reply
	}
	c.last = &attempt{scripted: reply, slip: slip, turn: r.Turn, record: c.record(slip.kind, slip.reply.Calls...)}
	return slip.reply
}

// followUp makes up for a slip, once its outcome is known. It reports false when it is the script's turn.
func (c *conversation) followUp(a *attempt, news []Message, dice *rand.Rand) (Reply, bool) {
	if a.slip.kind == PlainText {
		return c.afterReminder(a, news, dice), true
	}
	var again []ToolCall
	ended := false
	for i, call := range a.scripted.Calls {
		shown := a.resultOf(i, news)
		switch {
		case shown < 0:
			continue
		case news[shown].failed && a.slip.changed[i]:
			c.sloppy.recordRefusal(a.record, news[shown].Text)
			again = append(again, call)
			c.hidden[place{a.turn, shown}] = true
		case !news[shown].failed && endsRun(call):
			ended = true
		}
	}
	for at, i := range a.slip.origins {
		if at < len(news) && (i < 0 || a.resultOf(i, news) != at) {
			c.hidden[place{a.turn, at}] = true
		}
	}
	switch {
	case len(again) > 0:
		return Reply{Text: "I will correct that call.", Calls: again}, true
	case !ended || len(news) > len(a.slip.origins):
		return Reply{}, false
	}
	// Pi ends a run only if every call of the reply says so, and so it asks for a reply that the script does not have.
	if finish, ok := finishOf(a.scripted); ok && coin(dice) {
		reply := Call(finishTool, withoutKey(finish.Args, "handoff"))
		c.record(FinishAgain, reply.Calls...)
		return reply, true
	}
	return Say("That is all."), true
}

// resultOf returns the index of the result of scripted call i, a success if there is one, or -1.
func (a *attempt) resultOf(i int, news []Message) int {
	found := -1
	for at, origin := range a.slip.origins[:min(len(news), len(a.slip.origins))] {
		if origin == i && (found < 0 || news[found].failed && !news[at].failed) {
			found = at
		}
	}
	return found
}

func (c *conversation) afterReminder(a *attempt, news []Message, dice *rand.Rand) Reply {
	for at, m := range news {
		c.hidden[place{a.turn, at}] = strings.Contains(m.Text, finishTool)
	}
	if a.scripted.Calls[0].Name == finishTool && coin(dice) {
		c.record(NoCall)
		return Say("I have finished, and my answer is above.")
	}
	return Reply{Calls: a.scripted.Calls}
}

// withoutSlips returns the request as it would be had the model never slipped.
func (c *conversation) withoutSlips(r Request) Request {
	messages := r.Messages
	r.Messages = nil
	r.Turn = 0
	at := place{turn: -1}
	for _, m := range messages {
		if m.Role == "assistant" {
			at = place{turn: at.turn + 1}
			if !c.followUps[at.turn] {
				r.add(m.Role, m.Text)
			}
			continue
		}
		if !c.hidden[at] {
			r.Messages = append(r.Messages, m)
		}
		at.index++
	}
	return r
}
