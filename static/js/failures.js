// Says so when something that a person asked htmx for has failed. A poll tries again, unless its page has gone.

const REASONS = {
  0: "The server could not be reached. Check your connection, and try again.",
  403: "You were signed out, or your role here has changed. Reload the page.",
  404: "This is no longer there, or no longer open to you. Reload the page.",
  409: "That was sent already, and is still being done.",
  429: "That came too often. Wait a minute, and try again.",
};
const notice = document.getElementById("failure");
const asked = ({ requestConfig }) => !requestConfig.elt.matches("[hx-trigger*=every], #main");

function show({ detail }) {
  const { xhr, requestConfig } = detail;
  if (!asked(detail) && xhr.status !== 404) return;
  if (!asked(detail) && requestConfig.elt.id !== "main") requestConfig.elt.remove();
  const told = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText;
  notice.textContent = told || (REASONS[xhr.status] ?? "The server could not do that. Try again.");
}

for (const failure of ["htmx:sendError", "htmx:responseError"]) document.addEventListener(failure, show);
document.addEventListener("htmx:beforeSend", ({ detail }) => asked(detail) && notice.replaceChildren());
notice.addEventListener("click", () => notice.replaceChildren());
