package scripted

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

type object = map[string]any

// stream writes one reply as chat-completion chunks. After the first error it does nothing.
type stream struct {
	ctx  context.Context
	w    http.ResponseWriter
	pace time.Duration
	err  error
}

// send writes the reply. The end of it stays buffered until the handler returns.
func send(ctx context.Context, w http.ResponseWriter, r Reply) error {
	s := &stream{ctx: ctx, w: w, pace: r.Pace}
	if r.Gate != nil {
		select {
		case <-r.Gate.open:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if s.pause(r.Delay); s.err != nil {
		return s.err
	}
	if r.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(r.Status)
		return json.NewEncoder(w).Encode(object{"error": object{"message": r.Error}})
	}

	w.Header().Set("Content-Type", "text/event-stream")
	s.words(r.Thinking, func(word string) object { return object{"reasoning_content": word} })
	s.words(r.Text, func(word string) object { return object{"content": word} })
	reason := "stop"
	for i, call := range r.Calls {
		reason = "tool_calls"
		s.call(i, call)
	}
	usage := DefaultUsage
	if r.Usage != nil {
		usage = *r.Usage
	}
	s.chunk(object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}},
		"usage": object{
			"prompt_tokens":         usage.Input + usage.CacheRead,
			"completion_tokens":     usage.Output,
			"prompt_tokens_details": object{"cached_tokens": usage.CacheRead},
		},
	})
	s.event([]byte("[DONE]"))
	return s.err
}

func (s *stream) call(index int, call ToolCall) {
	s.delta(object{"tool_calls": []object{{
		"index": index, "id": "call_" + rand.Text(), "type": "function", "function": object{"name": call.Name},
	}}})
	s.words(string(s.marshal(call.Args)), func(word string) object {
		return object{"tool_calls": []object{{"index": index, "function": object{"arguments": word}}}}
	})
}

func (s *stream) words(text string, wrap func(string) object) {
	switch {
	case text == "":
	case s.pace == 0:
		s.delta(wrap(text))
	default:
		for word := range strings.SplitAfterSeq(text, " ") {
			s.delta(wrap(word))
			if word != " " && s.err == nil { // indentation takes no time
				s.err = http.NewResponseController(s.w).Flush()
				s.pause(s.pace)
			}
		}
	}
}

func (s *stream) delta(delta object) {
	s.chunk(object{"choices": []object{{"index": 0, "delta": delta}}})
}

func (s *stream) chunk(chunk object) {
	chunk["id"], chunk["object"] = "scripted", "chat.completion.chunk"
	s.event(s.marshal(chunk))
}

func (s *stream) event(data []byte) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.w, "data: %s\n\n", data)
	}
}

func (s *stream) marshal(v any) (data []byte) {
	if s.err == nil {
		data, s.err = json.Marshal(v)
	}
	return data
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
