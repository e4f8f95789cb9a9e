"use strict";
const clips = JSON.parse(document.getElementById("clips").textContent);
const MISSING = 0xffff;
const SIZE = 480;

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function draw(canvas, clip, points, frame) {
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const [, people, joints] = clip.shape;
  pen.clearRect(0, 0, SIZE, SIZE);
  Object.assign(pen, { lineWidth: 6, lineCap: "round", fillStyle: style.color, font: "28px system-ui" });
  for (let person = 0; person < people; person++) {
    const place = (joint) => {
      const at = 2 * ((frame * people + person) * joints + joint);
      return points[at] === MISSING ? null : [(points[at] * SIZE) / 4095, (points[at + 1] * SIZE) / 4095];
    };
    for (const [child, parent, side] of clip.bones) {
      if (!place(child) || !place(parent)) continue;
      pen.strokeStyle = style.getPropertyValue(`--${side}`);
      pen.beginPath();
      pen.moveTo(...place(child));
      pen.lineTo(...place(parent));
      pen.stroke();
    }
    for (let joint = 0; joint < joints; joint++) {
      const point = place(joint);
      if (point) pen.fillRect(point[0] - 2, point[1] - 2, 4, 4);
    }
  }
  pen.fillText(clip.captions[frame] ?? "", 12, 34);
}

function addPlayer(parent, clip) {
  const points = new Uint16Array(Uint8Array.from(atob(clip.points), (letter) => letter.charCodeAt(0)).buffer);
  const figure = element(parent, "figure");
  const canvas = element(figure, "canvas", { width: SIZE, height: SIZE, role: "img", ariaLabel: "The moving skeleton" });
  if (clip.maps) element(figure, "img", { src: clip.maps, alt: `Trajectory maps: ${clip.planes}`, title: clip.planes });
  const toggle = element(figure, "button");
  const slider = element(figure, "input", { type: "range", max: clip.shape[0] - 1, value: 0, ariaLabel: "Frame" });
  element(figure, "figcaption", { className: "quiet", textContent: `${clip.note}\n${clip.name}`.trim() });

  let playing;
  const show = () => draw(canvas, clip, points, slider.valueAsNumber);
  const play = (on) => {
    playing = on;
    toggle.textContent = on ? "Pause" : "Play";
  };
  toggle.onclick = () => play(!playing);
  slider.oninput = () => {
    play(false);
    show();
  };
  const timer = setInterval(() => {
    if (!figure.isConnected) clearInterval(timer);
    if (!playing) return;
    slider.value = (slider.valueAsNumber + 1) % clip.shape[0];
    show();
  }, 1000 * clip.seconds);
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  show();
}

const single = document.getElementById("single");
if (single) addPlayer(single, clips[0]);

for (const place of document.querySelectorAll("[data-played]")) {
  for (const index of place.dataset.played.split(" ").filter(Boolean)) addPlayer(place, clips[index]);
}
// On paper, each repetition is shown halfway through.
addEventListener("beforeprint", () => {
  for (const slider of document.querySelectorAll("[data-played] input")) {
    slider.value = Math.round(slider.max / 2);
    slider.oninput();
  }
});

const dialog = document.querySelector("dialog");
const players = dialog?.querySelector(".players");
dialog?.addEventListener("close", () => dialog.open || players.replaceChildren());
for (const button of document.querySelectorAll("[data-clips]")) {
  button.onclick = () => {
    const chosen = button.dataset.clips.split(" ").filter(Boolean);
    document.getElementById("opened").textContent = button.getAttribute("aria-label");
    players.replaceChildren(chosen.length ? "" : "These clips were left out to keep the page small.");
    dialog.showModal();
    for (const index of chosen) addPlayer(players, clips[index]);
  };
}
