for (const input of document.querySelectorAll("input[type=hidden][name=zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

if (document.querySelector("[data-follow]")) await import("./chat.js");

// A run that is still going refreshes itself, except under a step that someone has opened.
if (document.querySelector("[data-unsettled]")) {
  setInterval(() => document.querySelector("details[open]") || location.reload(), 1500);
}
