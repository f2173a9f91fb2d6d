package scripted

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

type anthropic struct{}

// Adaptive thinking names its level, as the other formats do, where the older kind gives a number of tokens.
func (anthropic) declaration() object {
	return object{"api": "anthropic-messages", "compat": object{"forceAdaptiveThinking": true}}
}

func (anthropic) read(r *Request, body gjson.Result, _ string) {
	r.Model = body.Get("model").Str
	r.Effort = body.Get("output_config.effort").Str
	r.addTools(body.Get("tools"), "input_schema")
	r.add("system", contentText(body.Get("system")))
	called := map[string]string{}
	for _, m := range body.Get("messages").Array() {
		content := m.Get("content")
		for _, call := range content.Get(`#(type=="tool_use")#`).Array() {
			called[call.Get("id").Str] = call.Get("name").Str
		}
		results := content.Get(`#(type=="tool_result")#`).Array()
		for _, result := range results {
			r.addResult(called[result.Get("tool_use_id").Str], contentText(result.Get("content")))
		}
		if len(results) == 0 {
			r.add(m.Get("role").Str, contentText(content))
		}
	}
}

func (anthropic) write(s *stream, r Reply) {
	index := 0
	start := func(block object) { s.event("content_block_start", object{"index": index, "content_block": block}) }
	delta := func(kind, key string) func(string) {
		return func(word string) {
			s.event("content_block_delta", object{"index": index, "delta": object{"type": kind, key: word}})
		}
	}
	stop := func() {
		s.event("content_block_stop", object{"index": index})
		index++
	}

	usage := r.usage()
	s.event("message_start", object{"message": object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": s.model, "content": []object{},
		"usage": object{
			"input_tokens": usage.Input, "output_tokens": min(1, usage.Output),
			"cache_read_input_tokens": usage.CacheRead, "cache_creation_input_tokens": usage.CacheWrite,
		},
	}})
	s.event("ping", object{})
	if r.Thinking != "" {
		start(object{"type": "thinking", "thinking": ""})
		s.words(r.Thinking, delta("thinking_delta", "thinking"))
		delta("signature_delta", "signature")(newID(""))
		stop()
	}
	if r.Text != "" {
		start(object{"type": "text", "text": ""})
		s.words(r.Text, delta("text_delta", "text"))
		stop()
	}
	reason := "end_turn"
	for _, call := range r.Calls {
		reason = "tool_use"
		start(object{"type": "tool_use", "id": newID("toolu_"), "name": call.Name, "input": object{}})
		s.words(s.marshal(call.Args), delta("input_json_delta", "partial_json"))
		stop()
	}
	switch r.End {
	case Cut:
		return
	case Broken:
		s.printf("event: error\ndata: %s\n\n", anthropicError("api_error", cmp.Or(r.Error, "Internal server error")))
		return
	case Length:
		reason = "max_tokens"
	}
	s.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": usage.Output}})
	s.event("message_stop", object{})
}

var anthropicErrorTypes = map[int]string{
	http.StatusBadRequest:            "invalid_request_error",
	http.StatusUnauthorized:          "authentication_error",
	http.StatusPaymentRequired:       "billing_error",
	http.StatusForbidden:             "permission_error",
	http.StatusNotFound:              "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusTooManyRequests:       "rate_limit_error",
	529:                              "overloaded_error",
}

func (anthropic) refuse(r Reply) Reply {
	switch r.limit {
	case usageLimit:
		r.Error = "This request would exceed your account's rate limit. Please try again later."
		r = r.WithHeader("Retry-After", strconv.Itoa(seconds(time.Until(r.reset)))).
			WithHeader("Anthropic-Ratelimit-Unified-Status", "rejected").
			WithHeader("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(unixSeconds(r.reset)))
	case rateLimit:
		r.Error = "This request would exceed your organization's rate limit of requests per minute."
		r = r.WithHeader("Retry-After", strconv.Itoa(seconds(r.wait)))
	}
	r.Body = anthropicError(cmp.Or(anthropicErrorTypes[r.Status], "api_error"), r.Error)
	return r
}

func anthropicError(kind, words string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s},"request_id":%q}`, kind, jsonText(words), newID("req_"))
}
