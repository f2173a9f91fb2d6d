package scripted

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type google struct{}

func (google) declaration() object {
	return object{"api": "google-generative-ai", "compat": object{"thinkingConfig": "level"}}
}

func (google) read(r *Request, body gjson.Result, path string) {
	r.Model, _, _ = strings.Cut(strings.TrimPrefix(path, "models/"), ":")
	r.Effort = strings.ToLower(body.Get("generationConfig.thinkingConfig.thinkingLevel").Str)
	r.addTools(body.Get("tools.0.functionDeclarations"), "parametersJsonSchema")
	r.add("system", contentText(body.Get("systemInstruction.parts")))
	for _, content := range body.Get("contents").Array() {
		results := content.Get("parts.#.functionResponse").Array()
		for _, result := range results {
			r.addResult(result.Get("name").Str, cmp.Or(result.Get("response.output").Str, result.Get("response.error").Str))
		}
		switch {
		case content.Get("role").Str == "model":
			r.add("assistant", contentText(content.Get("parts.#(thought!=~true)#")))
		case len(results) == 0:
			r.add("user", contentText(content.Get("parts")))
		}
	}
}

func (google) write(s *stream, r Reply) {
	id := newID("")
	chunk := func(candidate, fields object) {
		fields["candidates"] = []object{candidate}
		fields["modelVersion"] = s.model
		fields["responseId"] = id
		s.data(s.marshal(fields))
	}
	part := func(part object) {
		chunk(object{"content": object{"role": "model", "parts": []object{part}}}, object{})
	}

	s.words(r.Thinking, func(word string) { part(object{"text": word, "thought": true}) })
	s.words(r.Text, func(word string) { part(object{"text": word}) })
	for _, call := range r.Calls { // a call comes whole, and without an id
		part(object{"functionCall": object{"name": call.Name, "args": call.Args}})
	}
	reason := "STOP"
	switch r.End {
	case Cut:
		return
	case Broken:
		s.data(googleError(http.StatusInternalServerError, cmp.Or(r.Error, "An internal error has occurred."), ""))
		return
	case Length:
		reason = "MAX_TOKENS"
	}
	usage := r.usage()
	chunk(object{"finishReason": reason}, object{"usageMetadata": object{
		"promptTokenCount": usage.prompt(), "cachedContentTokenCount": usage.CacheRead,
		"candidatesTokenCount": usage.Output, "totalTokenCount": usage.prompt() + usage.Output,
	}})
}

func (google) refuse(r Reply) Reply {
	details := ""
	switch r.limit {
	case usageLimit:
		left := time.Duration(seconds(time.Until(r.reset))) * time.Second
		r.Error = fmt.Sprintf("You have exhausted your capacity on this model. Your quota will reset after %v.", left)
		details = `{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"QUOTA_EXHAUSTED"}`
	case rateLimit:
		r.Error = Exhausted(r.wait).Error
		details = fmt.Sprintf(`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%ds"}`, seconds(r.wait))
	}
	r.Body = googleError(r.Status, r.Error, details)
	return r
}

var googleStatuses = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
	http.StatusGatewayTimeout:      "DEADLINE_EXCEEDED",
}

func googleError(code int, words, detailJSON string) string {
	if detailJSON != "" {
		detailJSON = `,"details":[` + detailJSON + `]`
	}
	return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"status":%q%s}}`, code, jsonText(words), cmp.Or(googleStatuses[code], "UNKNOWN"), detailJSON)
}
