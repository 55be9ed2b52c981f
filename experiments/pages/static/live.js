// Joins the parts of the live page.

import { byId, element } from "./dom.js";
import { Form } from "./form.js";
import { Player } from "./player.js";
import { Session } from "./session.js";
import { LessonView, PopulationView } from "./views.js";

/** How long the view on screen waits for work on the hidden one, before that work is stopped. */
const MILLISECONDS_OF_PATIENCE = 1500;

const page = byId("page");
const session = new Session({ onRequest, onReply, onLost });
const player = new Player(session);
const form = new Form(session);
const views = { population: new PopulationView(session), lesson: new LessonView(session) };
let isDownloadDue = false;
/** Whether the messages on screen were there before the user's latest press of a key or button. */
let areMessagesOld = false;

function onRequest() {
  page.ariaBusy = true;
  player.noteRequest();
}

function onReply(request, reply) {
  const { problem, stopped, notice } = reply;
  page.ariaBusy = false;
  if (!reply.history || request.key === "experiment") player.pause();
  if (reply.settings || stopped) form.show();
  draw();
  player.show();
  if (request.key && !problem) player.tell(notice ?? "");
  if (stopped) player.tell("Stopped. The settings are those of the run on screen.");
  // A refusal is of no interest if the user has already gone on to another value.
  if (problem && !(request.key && session.isChanging(request.key))) {
    if (!form.complain(request.key, problem)) player.tell(problem, true);
  }
  if (problem || stopped || notice) areMessagesOld = false;
  isDownloadDue &&= !stopped;
  if (isDownloadDue) download();
}

function onLost() {
  player.pause();
  player.noteRest();
  player.tell(
    "The server has stopped. Download config still works. To go on, start it again and reload.",
    true,
  );
}

/** A message lasts until the user does something else. */
function dropOldMessages({ target }) {
  if (!areMessagesOld || !session.isConnected || target.matches("#download, summary")) return;
  if (!target.closest("button, input, select, svg")) return;
  form.dropComplaints(target);
  player.tell("");
  byId("word-problem").textContent = "";
}

function draw() {
  if (session.settings) views[page.dataset.view].show();
}

function showView(view) {
  page.dataset.view = view;
  for (const name of Object.keys(views)) byId(`show-${name}`).ariaPressed = name === view;
  player.pause();
  const { underWay } = session;
  session.want({ view });
  if (underWay && underWay.view !== view) {
    const isInTheWay = () => session.underWay === underWay && session.wanted.view === view;
    setTimeout(() => isInTheWay() && session.stop(), MILLISECONDS_OF_PATIENCE);
  }
  draw();
}

/** The file must have what the controls show, so it waits for every change to be answered. */
function download() {
  form.sendTyped();
  isDownloadDue = session.isConnected && session.isChanging();
  if (isDownloadDue || !session.settings) return;
  if (form.hasComplaint) {
    player.tell("Nothing was saved, since a setting was refused. Correct it first.", true);
    return;
  }
  const { toml, form: shown } = session.settings;
  const href = `data:application/toml;charset=utf-8,${encodeURIComponent(toml)}`;
  element("a", { href, download: `${shown.experiment.replace(/\.toml$/, "")}-live.toml` }).click();
}

for (const name of Object.keys(views)) byId(`show-${name}`).onclick = () => showView(name);
byId("download").onclick = download;
// Pressing a button can itself send a typed value, whose refusal must outlast that click.
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (areMessagesOld = true), true);
}
for (const type of ["click", "input"]) addEventListener(type, dropOldMessages, true);
// On a phone the settings would push the pictures out of sight.
byId("settings").open = matchMedia("(min-width: 701px)").matches;

let drawnWidth = 0;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== drawnWidth) requestAnimationFrame(draw);
  drawnWidth = contentRect.width;
}).observe(document.querySelector("main"));
