package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/store"
)

const (
	messageWarmUp  = 5
	messageSamples = 40
	// messagePause lets the side that has just answered finish drawing and writing.
	messagePause = 100 * time.Millisecond
)

// bareExtension calls sendMessage with whatever comes over a socket.
const bareExtension = `import { createServer } from "node:net";
export default function (pi) {
  pi.on("session_start", () => {
    createServer((socket) => socket.setEncoding("utf8").on("data", (content) => {
      pi.sendMessage({ customType: "bare", content, display: true }, { deliverAs: "steer", triggerTurn: true });
    })).listen(%q).unref();
  });
}
`

// A recipient is an idle Pi, and the way to send it a text.
type recipient struct {
	p     *rig.Project
	send  func(text string)
	times []time.Duration
}

func message(r *run) {
	bare, few, many := barePi(r), idleLead(r, 10), idleLead(r, 10_000)
	journal, err := os.Create(bare.p.Path("journal"))
	r.must(err)
	defer journal.Close()
	var syncs []time.Duration
	for n := 1; n <= messageWarmUp+messageSamples; n++ {
		for _, to := range []*recipient{bare, few, many} {
			time.Sleep(messagePause)
			text, start := fmt.Sprintf("Message %d.", n), time.Now()
			to.send(text)
			time.Sleep(messagePause) // polling for the request would take the processor from it
			request := to.p.WaitRequest(scripted.Lead, n)
			if !strings.Contains(request.Last().Text, text) {
				r.Fatalf("request %d does not end with its message", n)
			}
			to.times = append(to.times, request.Arrived.Sub(start))
		}
		syncs = append(syncs, appendAndSync(r, journal))
	}
	warm := func(times []time.Duration) time.Duration { return median(times[messageWarmUp:]) }
	r.Logf("sendMessage %.2f ms, append and sync %.2f ms", ms(warm(bare.times)), ms(warm(syncs)))
	reach := row{unit: "ms", peer: "sendMessage + one sync", theirs: ms(warm(bare.times) + warm(syncs)), atMost: 2}
	reach.what, reach.ours = "message to an idle lead, 10 in the journal", ms(warm(few.times))
	r.report(reach)
	reach.what, reach.ours = "message to an idle lead, 10,000 in the journal", ms(warm(many.times))
	r.report(reach)
}

func barePi(r *run) *recipient {
	p := rig.New(r)
	socket, extension := filepath.Join(p.Root, "bare.sock"), filepath.Join(p.Root, "bare.ts")
	p.Write(extension, fmt.Sprintf(bareExtension, socket))
	p.Terminal(120, 36, "pi", "--extension", extension).WaitText(scripted.DefaultID)
	var conn net.Conn
	p.WaitFor("the extension to listen", func() bool {
		var err error
		conn, err = net.Dial("unix", socket)
		return err == nil
	})
	r.Cleanup(func() { r.must(conn.Close()) })
	return &recipient{p: p, send: func(text string) {
		_, err := conn.Write([]byte(text))
		r.must(err)
	}}
}

// idleLead starts a lead whose messages go to a journal that holds earlier ones.
func idleLead(r *run, earlier int) *recipient {
	p := rig.New(r)
	r.must(os.MkdirAll(p.SessionFile("", ""), 0o755))
	outside := sessions.New(sessions.Header{ID: sessions.Outside, Created: time.Now()})
	journal, err := store.NewJournal(p.SessionFile(sessions.Outside, ""))
	r.must(err)
	for n := 1; n <= earlier; n++ {
		m, err := outside.Tell(sessions.Person, sessions.Lead, "earlier", strings.Repeat("An earlier message. ", 10), time.Now())
		r.must(err)
		outside.Received(m.To, []string{m.ID})
		if n%10 == 0 {
			record, _ := outside.Changes(time.Now())
			r.must(journal.Append(record))
		}
	}
	journal.Close()
	p.Run("trust", "--yes").OK()
	p.Attach().WaitText(scripted.DefaultID, "idle")
	p.WaitIdle(api.LeadPane)
	remote, err := client.Dial(p.Project())
	r.must(err)
	r.Cleanup(remote.Close)
	return &recipient{p: p, send: func(text string) {
		receipt, err := api.Message.Call(context.Background(), remote, api.MessageArgs{To: sessions.Lead, Message: text})
		r.must(err)
		var number int
		if _, err := fmt.Sscanf(receipt.Messages[0].ID, sessions.Outside+":%d", &number); err != nil || number <= earlier {
			r.Fatalf("message %s is not in the prepared journal", receipt.Messages[0].ID)
		}
	}}
}
