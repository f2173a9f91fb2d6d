// Package scripted is a language model played by Go code. It serves the wire formats of four providers on loopback,
// so that real Pi runs its real tools, retries and transcripts with no account.
package scripted

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Names for On and Requests, beside those of members, model ids and providers.
const (
	Lead      = "lead" // any Pi that is not a team member
	AnyMember = "*"
)

// Model is a running scripted model.
type Model struct {
	url    string
	server *http.Server

	mu        sync.Mutex
	scripts   map[string]Script
	requests  []Request
	onRefresh func()
	sloppy    *sloppy // nil for a model that never slips
}

// Start serves a model on a free loopback port. Until On says otherwise, members finish at once with the summary
// "<name> is done", and the lead says "Understood.".
func Start() (*Model, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	m := &Model{url: "http://" + listener.Addr().String(), scripts: map[string]Script{
		Lead:      Steps(Say("Understood.")),
		AnyMember: func(r Request) Reply { return Finish(r.Member + " is done") },
	}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{provider}/{format}/{path...}", m.answer)
	mux.HandleFunc("POST /token", m.refresh)
	m.server = &http.Server{Handler: mux}
	go m.server.Serve(listener) //nolint:errcheck // it ends with Close
	return m, nil
}

// Close stops the model and hangs up on every Pi.
func (m *Model) Close() error { return m.server.Close() }

// On sets the script for a member's name, a model id, a provider's name, AnyMember or Lead. A request takes the first of
// these that has one.
func (m *Model) On(name string, script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[name] = script
}

// Requests returns the requests so far that match a name as On takes it, in order of arrival. "" matches all.
func (m *Model) Requests(name string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r Request) bool {
		return name != "" && !slices.Contains(r.names(), name)
	})
}

func (r Request) names() []string {
	if r.Member == "" {
		return []string{r.Model, r.Provider, Lead}
	}
	return []string{r.Member, r.Model, r.Provider, AnyMember}
}

func (m *Model) answer(w http.ResponseWriter, h *http.Request) {
	arrived := time.Now()
	body, err := io.ReadAll(h.Body)
	if err != nil {
		return
	}
	format := Format(h.PathValue("format"))
	if protocols[format] == nil {
		http.NotFound(w, h)
		return
	}
	request := Request{Provider: h.PathValue("provider"), Format: format, Body: body, Arrived: arrived}
	request.parse(h.PathValue("path"))
	index, script := m.record(request)
	err = send(h.Context(), w, request, script(request))

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests[index].Ended, m.requests[index].Dropped = time.Now(), err != nil
}

func (m *Model) record(r Request) (index int, script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	for _, name := range r.names() {
		if script = m.scripts[name]; script != nil {
			break
		}
	}
	if m.sloppy != nil {
		script = m.sloppy.wrap(script)
	}
	return len(m.requests) - 1, script
}
