/** Makes pixels opaque, in place. Each has three colours and then its alpha, by which they may be multiplied already. */
export function layOnWhite(data: Buffer, alpha: "straight" | "premultiplied"): Buffer {
  for (let at = 3; at < data.length; at += 4) {
    const opacity = data[at] as number;
    if (opacity === 255) continue;
    const weight = alpha === "straight" ? opacity / 255 : 1;
    for (let colour = at - 3; colour < at; colour++)
      data[colour] = Math.min(255, (data[colour] as number) * weight + 255 - opacity);
    data[at] = 255;
  }
  return data;
}
