// A figure's button, or a tap on the figure, shows it larger, in a box that scrolls.
for (const figure of document.querySelectorAll("figure")) {
  const [button, image] = [figure.querySelector("button"), figure.querySelector("img")];
  const toggle = () => {
    const large = figure.classList.toggle("large");
    button.textContent = large ? "Fit to page" : "Enlarge";
    image.parentElement.tabIndex = large ? 0 : -1;
  };
  button.addEventListener("click", toggle);
  image.addEventListener("click", toggle);
}
