package scripted

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

type object = map[string]any

// stream writes one reply as server-sent events. After the first error it does nothing.
type stream struct {
	ctx   context.Context
	w     http.ResponseWriter
	model string
	pace  time.Duration
	err   error
}

// send writes the reply. The end of it stays buffered until the handler returns.
func send(ctx context.Context, w http.ResponseWriter, request Request, r Reply) error {
	s := &stream{ctx: ctx, w: w, model: request.Model, pace: r.Pace}
	if r.Gate != nil {
		select {
		case <-r.Gate.open:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.pause(r.Delay)
	if s.err != nil {
		return s.err
	}
	protocol := protocols[request.Format]
	if r.Status == 0 {
		setHeaders(w, "text/event-stream", r.Header)
		protocol.write(s, r)
		return s.err
	}
	if r.Body == "" {
		r = protocol.refuse(r)
	}
	contentType := "application/json"
	if !json.Valid([]byte(r.Body)) {
		contentType = http.DetectContentType([]byte(r.Body))
	}
	setHeaders(w, contentType, r.Header)
	w.WriteHeader(r.Status)
	_, err := io.WriteString(w, r.Body)
	return err
}

func setHeaders(w http.ResponseWriter, contentType string, more map[string]string) {
	w.Header().Set("Content-Type", contentType)
	for name, value := range more {
		w.Header().Set(name, value)
	}
}

// words hands text to emit whole, or word by word at the reply's pace.
func (s *stream) words(text string, emit func(string)) {
	switch {
	case text == "":
	case s.pace == 0:
		emit(text)
	default:
		for word := range strings.SplitAfterSeq(text, " ") {
			emit(word)
			if word != " " && s.err == nil { // indentation takes no time
				s.err = http.NewResponseController(s.w).Flush()
				s.pause(s.pace)
			}
		}
	}
}

// data sends an event without a name.
func (s *stream) data(text string) { s.printf("data: %s\n\n", text) }

// event sends an event whose name is also the type of its data.
func (s *stream) event(name string, fields object) {
	fields["type"] = name
	s.printf("event: %s\ndata: %s\n\n", name, s.marshal(fields))
}

func (s *stream) printf(format string, args ...any) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.w, format, args...)
	}
}

func (s *stream) marshal(v any) string {
	var data []byte
	if s.err == nil {
		data, s.err = json.Marshal(v)
	}
	return string(data)
}

func (s *stream) pause(d time.Duration) {
	if s.err != nil || d == 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
		s.err = s.ctx.Err()
	}
}

func newID(prefix string) string { return prefix + rand.Text() }
