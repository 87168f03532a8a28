/** Takes files out of a drop, and sends files to the server. */

import { socketAddress } from "../client/connection.js";

const MAX_BYTES = 128 * 2 ** 20;
const MAX_FILES = 1000;
const CHUNK_BYTES = 256 * 1024; // The most that a message may hold.

/**
 * @param {DataTransfer} drop
 * @returns {Promise<File[]>} With the files in any folders.
 */
async function droppedFiles(drop) {
  const entries = Array.from(drop.items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  const files = entries.length ? [] : [...drop.files];
  for (const entry of entries) {
    if (files.length > MAX_FILES) break;
    if (entry.isFile) {
      files.push(await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject)));
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {() => Promise<FileSystemEntry[]>} */
    const read = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let batch = await read(); batch.length; batch = await read()) entries.push(...batch);
  }
  return files;
}

/**
 * Rejects with what to tell the user.
 * @param {string} route
 * @param {File[]} files
 * @returns {Promise<void>}
 */
export async function upload(route, files) {
  if (files.length > MAX_FILES || files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error(`That is more than ${MAX_BYTES >> 20} MB or ${MAX_FILES} files. Choose only the figure and its textures.`);
  }
  const socket = new WebSocket(socketAddress(route));
  socket.onopen = () => {
    for (const file of files) {
      socket.send(file.name);
      for (let at = 0; at < file.size; at += CHUNK_BYTES) socket.send(file.slice(at, at + CHUNK_BYTES));
    }
    socket.send("");
  };
  return new Promise((resolve, reject) => {
    socket.onclose = () => reject(new Error("The files did not reach hanim-live. Check that it is running."));
    socket.onmessage = ({ data }) => {
      const answer = JSON.parse(data);
      if (answer.type === "error") reject(new Error(answer.message));
      else resolve();
    };
  });
}

/**
 * Shows `sign` while files are dragged over the page, and hands over those that are dropped.
 * @param {HTMLElement} sign
 * @param {(files: ReturnType<typeof droppedFiles>) => void} take
 */
export function onDrop(sign, take) {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    sign.hidden = false;
  });
  addEventListener("dragleave", (event) => (sign.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    event.preventDefault();
    sign.hidden = true;
    if (event.dataTransfer?.types.includes("Files")) take(droppedFiles(event.dataTransfer));
  });
}
